//! What a player is shown of an ability, an effect or anything else that a schema has.

/// A name, an icon and a description. They are no part of the rules, so machines may have different ones.
///
/// In an ability's name and description, a [`Preview`](crate::Preview) replaces `{level}`, `{cooldown}` (in seconds),
/// `{charges}`, `{cost}` (the first), `{Set.name}` (what it costs of that) and `{value}` for any of its numeric
/// values. `{{` and `}}` stand for braces. Nothing else in them has a meaning.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Text {
    /// What it is called.
    pub name: String,
    /// The game's name for its picture.
    pub icon: String,
    /// What it does.
    pub description: String,
}

impl Text {
    /// A name alone.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// Sets the icon.
    pub fn icon(self, icon: impl Into<String>) -> Self {
        Self {
            icon: icon.into(),
            ..self
        }
    }

    /// Sets the description.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self {
            description: description.into(),
            ..self
        }
    }

    /// Replaces each placeholder with its number, or with `?` if it has none.
    pub(crate) fn filled(&self, mut number: impl FnMut(&str) -> Option<f32>) -> Self {
        let [name, description] =
            [&self.name, &self.description].map(|template| fill(template, &mut number));
        Self {
            name,
            description,
            icon: self.icon.clone(),
        }
    }
}

fn fill(mut rest: &str, number: &mut impl FnMut(&str) -> Option<f32>) -> String {
    let mut filled = String::new();
    while let Some(brace) = rest.find(['{', '}']) {
        filled += &rest[..brace];
        let (brace, after) = rest[brace..].split_at(1);
        let end = after
            .find(['{', '}'])
            .filter(|&end| brace == "{" && after[end..].starts_with('}'));
        rest = match end {
            Some(end) => {
                filled += &number(after[..end].trim()).map_or("?".into(), rounded);
                &after[end + 1..]
            }
            None => {
                filled += brace;
                after.strip_prefix(brace).unwrap_or(after)
            }
        };
    }
    filled + rest
}

/// To two decimals, without zeros at the end.
fn rounded(number: f32) -> String {
    (libm::round(f64::from(number) * 100.0) / 100.0 + 0.0).to_string()
}
