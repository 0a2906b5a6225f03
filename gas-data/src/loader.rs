//! The entry point: which files to read, and what to make of them.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gas_core::{Ability, AbilityDef, AbilityResult, Cost, Schema, SchemaBuilder, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::actions::{ActionCx, Arguments};
use crate::define::doubts;
use crate::define::{self, Code, Game, Shape};
use crate::input::{self, Input};
use crate::report::{Report, Sink};
use crate::scenario::{self, Scenario};
use crate::tables::Tables;

/// The result of a load.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The game's types and the files' data.
    pub schema: Schema,
    /// What did not stop the load, but is worth printing.
    pub warnings: Report,
}

/// A list of data files. Nothing is read until it is asked for a result, and each time it is.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Loader {
    pub(crate) inputs: Vec<Input>,
    code: Code,
}

impl Loader {
    /// A loader with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file, or every `.toml`, `.ini`, `.csv`, `.tsv` and `.json` file below a folder. A workbook is
    /// read only if it is named itself.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.inputs.push(Input::Path(path.into()));
        self
    }

    /// Adds a file's text, as from `include_str!`. The extension of `name` gives its format, and
    /// messages call it by that name.
    pub fn text(self, name: impl Into<String>, text: impl Into<Cow<'static, str>>) -> Self {
        match text.into() {
            Cow::Borrowed(text) => self.bytes(name, text.as_bytes()),
            Cow::Owned(text) => self.bytes(name, text.into_bytes()),
        }
    }

    /// Like [`text`](Self::text), for a file that may be UTF-16.
    pub fn bytes(mut self, name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        self.inputs.push(Input::Embedded {
            name: name.into(),
            bytes: bytes.into(),
        });
        self
    }

    /// Starts a mod. The files that are added after this are laid over all those before: tables key by
    /// key, and lists, magnitudes, timings, queries and costs whole.
    ///
    /// ```
    /// # use gas_core::Schema;
    /// # use gas_data::Loader;
    /// let loader = Loader::new().text("game.toml", "tick_rate = 60").layer().text("slow.toml", "tick_rate = 20");
    /// assert_eq!(loader.load(&Schema::builder())?.schema.tick_rate(), 20);
    /// # Ok::<(), gas_data::Report>(())
    /// ```
    pub fn layer(mut self) -> Self {
        self.inputs.push(Input::Layer);
        self
    }

    /// Lets a data ability run Rust, with `{ do = "call", action = name }`. It runs as part of a step, on each machine that runs the ability.
    pub fn action(
        mut self,
        name: impl Into<String>,
        action: fn(&mut ActionCx<'_>, &Arguments) -> AbilityResult,
    ) -> Self {
        self.code.actions.insert(name.into(), action);
        self
    }

    /// Lets a data ability ask the engine for targets, with `{ do = "find", query = name }`. The game's host answers the [`Find`](crate::Find).
    pub fn query(mut self, name: impl Into<String>) -> Self {
        self.code.queries.insert(name.into());
        self
    }

    /// Lets files set the fields of an ability's type, under `[abilities.Name.values]`.
    pub fn configurable<A: Ability + Serialize + DeserializeOwned>(mut self) -> Self {
        self.code.shapes.insert(A::ID.to_string(), Shape::of::<A>());
        self
    }

    /// Lets files name a cost in `custom_costs`.
    pub fn cost<C: Cost>(mut self) -> Self {
        self.code
            .costs
            .insert(C::NAME.to_owned(), AbilityDef::custom_cost::<C>);
        self
    }

    /// Lets files name a formula for a derived attribute. It is given as many inputs as the file lists.
    pub fn formula(mut self, name: impl Into<String>, formula: fn(&[f32]) -> f32) -> Self {
        self.code.formulas.insert(name.into(), formula);
        self
    }

    /// Builds a schema from what the game registered in Rust and what the files define. Each side
    /// may use the other's names. The actors and steps of a scenario are left aside.
    ///
    /// # Errors
    /// Every mistake in the files and in the schema.
    pub fn load(&self, game: &SchemaBuilder) -> Result<Loaded, Report> {
        let sink = Sink::default();
        let (schema, _) = define::schema(&self.read(&sink), &self.game(game), &sink);
        sink.finish(schema)
            .map(|(schema, warnings)| Loaded { schema, warnings })
    }

    /// Loads the files again and puts them in force with [`World::reload`]. Returns the warnings.
    ///
    /// # Errors
    /// Every mistake in the files, or why the world cannot take them. The world is then unchanged.
    pub fn reload(&self, game: &SchemaBuilder, world: &mut World) -> Result<Report, Report> {
        let sink = Sink::default();
        let (schema, _) = define::schema(&self.read(&sink), &self.game(game), &sink);
        let reloaded = schema.filter(|_| sink.faults() == 0).and_then(|schema| {
            let refused = |error| {
                _ = sink.file_error(
                    "",
                    format!("the running world cannot take the new data: {error}"),
                )
            };
            world.reload(schema).map_err(refused).ok()
        });
        sink.finish(reloaded).map(|(_, warnings)| warnings)
    }

    /// Loads the first file that has `[actors]` and `[[steps]]` as a scenario to run, on top of those that have neither.
    /// With the game's builder it can use Rust sets, calculations and abilities. The report holds warnings.
    ///
    /// # Errors
    /// Every mistake in the files and in the schema.
    pub fn scenario(&self, game: Option<&SchemaBuilder>) -> Result<(Scenario, Report), Report> {
        let sink = Sink::default();
        let scenario = self
            .staged(game, false, &sink)
            .map(|(script, schema)| Scenario::new(script, schema));
        if scenario.is_none() && sink.faults() == 0 {
            sink.file_error(&self.first_name(), "this is not a scenario")
                .help("a scenario has `[actors]` and `[[steps]]`");
        }
        sink.finish(scenario)
    }

    /// Loads the first file that has `[actors]` and `[sim]` as a fight to play many times, as [`scenario`](Self::scenario) does.
    ///
    /// # Errors
    /// Every mistake in the files and in the schema.
    #[cfg(feature = "sim")]
    pub fn simulation(
        &self,
        game: Option<&SchemaBuilder>,
    ) -> Result<(crate::Simulation, Report), Report> {
        let sink = Sink::default();
        let simulation = self
            .staged(game, true, &sink)
            .and_then(|(script, schema)| crate::Simulation::new(script, schema));
        if simulation.is_none() && sink.faults() == 0 {
            sink.file_error(&self.first_name(), "this is not a simulation")
                .help("a simulation has `[actors]` and `[sim]`");
        }
        sink.finish(simulation)
    }

    fn first_name(&self) -> String {
        self.inputs.first().map(Input::name).unwrap_or_default()
    }

    /// The first scenario, and the schema that it is played under.
    fn staged(
        &self,
        game: Option<&SchemaBuilder>,
        is_simulated: bool,
        sink: &Sink,
    ) -> Option<(scenario::Script, Schema)> {
        let (mut files, mut found) = (input::parse_all(&self.inputs, sink), false);
        files.retain(|file| !file.is_scenario() || !std::mem::replace(&mut found, true));
        let tables = Tables::merge(files, sink);
        let mut game =
            game.map_or_else(|| Game::unknown(self.code.clone()), |game| self.game(game));
        if let Some(measure) = tables
            .section("sim")
            .find_map(|sim| sim.field("measure")?.text())
            .filter(|_| is_simulated)
        {
            game.builder = game
                .builder
                .__refill(gas_core::Attribute::named(measure), scenario::DUMMY);
        }
        let (schema, names) = define::schema(&tables, &game, sink);
        scenario::read(&tables, names, &game.code, schema.as_ref(), sink).zip(schema)
    }

    /// The names of all that the game has in Rust, as JSON for `gas check --schema`.
    pub fn export_schema(&self, game: &SchemaBuilder) -> String {
        self.game(game).export()
    }

    /// Checks the files without the game, knowing it from a file of [`export_schema`](Self::export_schema)
    /// if there is one. Each scenario is checked apart from the others, on top of the files that are not scenarios.
    pub fn check(&self, exported_schema: Option<&Path>) -> Report {
        let sink = Sink::default();
        match exported_schema.map_or_else(
            || Some(Game::unknown(self.code.clone())),
            |path| Game::import(path, &sink),
        ) {
            Some(game) => self.check_for(game, sink),
            None => sink.into_report(),
        }
    }

    /// [`check`](Self::check) with the game itself, which finds all that loading would too.
    pub fn check_with(&self, game: &SchemaBuilder) -> Report {
        self.check_for(self.game(game), Sink::default())
    }

    fn check_for(&self, mut game: Game, sink: Sink) -> Report {
        let (files, mut given) = (input::parse_all(&self.inputs, &sink), HashSet::new());
        files
            .iter()
            .flat_map(|file| &file.sections)
            .for_each(|(_, node)| doubts::collect_given(node, &mut given));
        game.checked = Some(given);
        let scenarios: Vec<_> = (0..files.len())
            .filter(|&index| files[index].is_scenario())
            .collect();
        if scenarios.is_empty() {
            define::schema(&Tables::merge(files, &sink), &game, &sink);
            return sink.into_report();
        }
        for scenario in scenarios {
            let own = sink.fork();
            let mut chosen: Vec<_> = files
                .iter()
                .filter(|file| !file.is_scenario())
                .chain([&files[scenario]])
                .cloned()
                .collect();
            chosen.sort_by_key(|file| file.layer);
            let tables = Tables::merge(chosen, &own);
            let (schema, names) = define::schema(&tables, &game, &own);
            scenario::read(&tables, names, &game.code, schema.as_ref(), &own);
            sink.absorb(own);
        }
        sink.into_report()
    }

    /// Reads the tags, redirects and curves, without building a schema. The report holds warnings.
    ///
    /// # Errors
    /// Every mistake that can be seen without knowing which names exist.
    pub fn tables(&self) -> Result<(Tables, Report), Report> {
        let sink = Sink::default();
        let tables = self.read(&sink);
        if !tables.sections.is_empty() {
            scenario::read(
                &tables,
                define::check_shape(&tables, &sink),
                &Code::default(),
                None,
                &sink,
            );
        }
        sink.finish(Some(tables))
    }

    fn game(&self, builder: &SchemaBuilder) -> Game {
        Game::new(builder.clone(), self.code.clone())
    }

    fn read(&self, sink: &Sink) -> Tables {
        Tables::merge(input::parse_all(&self.inputs, sink), sink)
    }
}
