//! The JSON Schema and the loader know the same keys and words, and take the same kinds of value.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::support::file;

const NONSENSE: &str = "zzzzzzzzzzzz";

fn toml(value: &Json) -> String {
    match value {
        Json::Object(fields) => format!(
            "{{ {} }}",
            Vec::from_iter(
                fields
                    .iter()
                    .map(|(key, value)| format!("{key} = {}", toml(value)))
            )
            .join(", ")
        ),
        Json::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(toml)).join(", ")),
        other => other.to_string(),
    }
}

/// What the loader says of a file's shape: each message with its help.
fn complaints(root: &Json) -> Vec<(String, String)> {
    let text: String = root
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, value)| format!("{key} = {}\n", toml(value)))
        .collect();
    let actors = if root.get("actors").is_some() {
        ""
    } else {
        "actors.a = []"
    };
    let report = file("a.toml", text + actors)
        .tables()
        .map_or_else(|report| report, |(_, warnings)| warnings);
    report
        .diagnostics()
        .iter()
        .map(|it| {
            (
                it.message().to_owned(),
                it.help().unwrap_or_default().to_owned(),
            )
        })
        .collect()
}

/// The words that the loader offers in place of the nonsense.
fn offered(root: &Json) -> BTreeSet<String> {
    let found = complaints(root)
        .into_iter()
        .find(|(message, _)| message.contains(NONSENSE));
    let (_, help) = found.unwrap_or_else(|| panic!("the loader takes {root}"));
    help.split('`')
        .skip(1)
        .step_by(2)
        .map(str::to_owned)
        .collect()
}

struct Walk {
    schema: Json,
    seen: BTreeSet<String>,
    tables: usize,
}

impl Walk {
    fn resolve(&self, node: &Json) -> Json {
        node["$ref"]
            .as_str()
            .map_or(node, |path| self.schema.pointer(&path[1..]).unwrap())
            .clone()
    }

    /// The least value that fits.
    fn sample(&self, node: &Json) -> Json {
        let node = self.resolve(node);
        let given = [
            &node["const"],
            &node["examples"][0],
            &node["enum"][0],
            &node["minimum"],
        ]
        .into_iter()
        .find(|it| !it.is_null());
        match (given, node["type"].as_str()) {
            (Some(given), _) => given.clone(),
            (_, Some("object")) => {
                let required = node["required"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter_map(Json::as_str);
                required
                    .map(|key| (key, self.sample(&node["properties"][key])))
                    .collect()
            }
            (_, Some("array")) => (0..node["minItems"].as_u64().unwrap_or(0))
                .map(|_| self.sample(&node["items"]))
                .collect(),
            (_, Some("string")) => json!("a"),
            (_, Some("boolean")) => json!(true),
            (_, Some(_)) => json!(1),
            _ => self.sample(&node["anyOf"][0]),
        }
    }

    /// `place` makes a whole file around a value for this node.
    fn visit(&mut self, node: &Json, place: &dyn Fn(Json) -> Json) {
        if node["$ref"]
            .as_str()
            .is_some_and(|path| !self.seen.insert(path.to_owned()))
        {
            return;
        }
        let node = self.resolve(node);
        if let Some(words) = node["enum"].as_array() {
            assert_eq!(
                offered(&place(json!(NONSENSE))),
                words
                    .iter()
                    .map(|word| word.as_str().unwrap().to_owned())
                    .collect()
            );
        } else if let Some(properties) = node["properties"].as_object() {
            let least = self.sample(&node);
            let with = |key: &str, value| {
                let mut table = least.clone();
                if let Some(needed) = node["dependentRequired"][key][0].as_str() {
                    table[needed] = json!("a");
                }
                table[key] = value;
                place(table)
            };
            // A lone `formula` is read as any other key of what holds it.
            if properties.keys().ne(["formula"]) {
                assert_eq!(
                    offered(&with(NONSENSE, json!(1))),
                    properties.keys().cloned().collect(),
                    "in {}",
                    place(least.clone())
                );
                self.tables += 1;
            }
            for (key, inner) in properties {
                let file = with(key, self.sample(inner));
                let wrong = complaints(&file).into_iter().find(|(message, _)| {
                    message.starts_with("expected") && !message.contains("a test")
                });
                assert_eq!(wrong, None, "in {file}");
                self.visit(inner, &|value| with(key, value));
            }
        } else if let Some(choices) = node["anyOf"].as_array() {
            let kinds: BTreeSet<_> = choices
                .iter()
                .filter_map(|it| Some(it["properties"]["do"]["const"].as_str()?.to_owned()))
                .collect();
            assert!(kinds.is_empty() || kinds == offered(&place(json!({ "do": NONSENSE }))));
            choices.iter().for_each(|choice| self.visit(choice, place));
        } else if node["items"].is_object() {
            self.visit(&node["items"], &|value| place(json!([value])));
        } else if node["additionalProperties"].is_object() {
            self.visit(&node["additionalProperties"], &|value| {
                place(json!({ "a": value }))
            });
        }
    }
}

#[test]
fn the_json_schema_is_in_step_with_the_loader() {
    let schema: Json = serde_json::from_str(include_str!("../../src/files.schema.json")).unwrap();
    let mut walk = Walk {
        schema: schema.clone(),
        seen: BTreeSet::new(),
        tables: 0,
    };
    // A magnitude is tried where its keys cannot be taken for part of a name, as they can in a `cost`.
    walk.visit(
        &json!({ "$ref": "#/$defs/magnitude" }),
        &|value| json!({ "effects": { "a": { "chance": value } } }),
    );
    walk.visit(&schema, &|root| root);
    assert_eq!(walk.seen.len(), schema["$defs"].as_object().unwrap().len());
    assert!(walk.tables > 50, "{}", walk.tables);
}
