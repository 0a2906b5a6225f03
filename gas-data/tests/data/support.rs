use gas_core::prelude::*;
use gas_core::{Applied, SetId, SetValues};
use gas_data::{Diagnostic, Loader, Report, Tables};

pub(crate) fn file(name: &str, bytes: impl AsRef<[u8]>) -> Loader {
    Loader::new().bytes(name, bytes.as_ref().to_vec())
}

#[track_caller]
pub(crate) fn tables(name: &str, bytes: impl AsRef<[u8]>) -> Tables {
    file(name, bytes).tables().unwrap().0
}

#[track_caller]
pub(crate) fn refused(name: &str, bytes: impl AsRef<[u8]>) -> Report {
    file(name, bytes).tables().unwrap_err()
}

/// The report has exactly these messages, each given by its line and a part of its message or help.
#[track_caller]
pub(crate) fn assert_says(report: &Report, expected: &[(usize, &str)]) {
    let says = |found: &Diagnostic, &(line, part): &(usize, &str)| {
        found.line().unwrap_or(0) == line
            && format!("{}; {}", found.message(), found.help().unwrap_or("")).contains(part)
    };
    let found = report.diagnostics();
    assert!(
        found.len() == expected.len()
            && found
                .iter()
                .zip(expected)
                .all(|(found, expected)| says(found, expected)),
        "expected {expected:?}, got {report:?}"
    );
}

/// The same text as editors on several systems save it.
pub(crate) fn encodings(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{FEFF}{crlf}");
    vec![
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\n  \n\n").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        crlf.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        crlf.into(),
        marked.into(),
    ]
}

pub(crate) const STATS: &str = r#"
tags = ["Data.Amount", "Event.Hit", "Event.Go", "State.Wet", "Cue.Glow"]
queries = ["Near"]
[attributes.Stats]
power = { default = 20, replicate = "all" }
secret = 3
life = { default = 100, min = 0, replicate = "all" }
mana = { default = 100, min = 0, replicate = "all" }
[effects.Change]
modifiers = [{ attribute = "Stats.life", value = "caller(Data.Amount)" }]
"#;
pub(crate) const LIFE: Attribute = Attribute::new("Stats.life");
pub(crate) const MANA: Attribute = Attribute::new("Stats.mana");
pub(crate) const POWER: Attribute = Attribute::new("Stats.power");
pub(crate) const A: AbilityId = AbilityId::new("A");

/// A file that can use [`STATS`].
pub(crate) fn with_stats(text: &str) -> Loader {
    Loader::new()
        .text("stats.toml", STATS)
        .text("a.toml", text.to_owned())
}

#[track_caller]
pub(crate) fn schema(loader: Loader) -> Schema {
    loader.load(&Schema::builder()).unwrap().schema
}

#[track_caller]
pub(crate) fn mistakes(text: &str) -> Report {
    with_stats(text).load(&Schema::builder()).unwrap_err()
}

/// A hero with every ability, and an orc.
pub(crate) struct Duel {
    pub(crate) world: World,
    pub(crate) hero: ActorId,
    pub(crate) orc: ActorId,
}

impl Duel {
    #[track_caller]
    pub(crate) fn new(text: &str) -> Self {
        Self::under(schema(with_stats(text)))
    }

    pub(crate) fn under(schema: Schema) -> Self {
        let mut world = World::new(schema.clone());
        let [hero, orc] = [(); 2].map(|()| {
            world
                .spawn()
                .with(SetValues::new(SetId::new("Stats")))
                .id()
                .unwrap()
        });
        schema
            .abilities()
            .for_each(|ability| _ = world.grant_with(hero, **ability).unwrap());
        Self { world, hero, orc }
    }

    /// Activates `A` on the orc.
    pub(crate) fn cast(&mut self) -> Result<(), Error> {
        let grant = self.world.actor(self.hero)?.grant_of(A)?.handle();
        self.world
            .activate_grant(grant, Some(self.orc.into()))
            .map(drop)
    }

    /// Applies an effect from the hero to the orc.
    pub(crate) fn apply(&mut self, effect: &str) -> Result<Applied, Error> {
        self.world.apply(
            Spec::new(EffectId::named(effect)).with_source(self.hero),
            self.orc,
        )
    }

    pub(crate) fn wait(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.world.tick());
    }

    /// The hero's and the orc's.
    pub(crate) fn values(&self, attribute: Attribute) -> [f32; 2] {
        [self.hero, self.orc].map(|actor| self.world.value(actor, attribute).unwrap())
    }

    pub(crate) fn is_running(&self) -> bool {
        self.world
            .actor(self.hero)
            .unwrap()
            .running()
            .next()
            .is_some()
    }

    /// The events since the last call, a line each.
    pub(crate) fn log(&mut self) -> String {
        let schema = self.world.schema().clone();
        self.world
            .drain_events()
            .map(|event| event.describe(&schema) + "\n")
            .collect()
    }
}

/// An action that changes an actor's life.
pub(crate) fn change(to: &str, amount: &str) -> String {
    format!(
        r#"{{ do = "apply", effect = "Change", to = "{to}", set_by_caller = {{ "Data.Amount" = "{amount}" }} }}"#
    )
}
