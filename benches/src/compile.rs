//! Compile time: gas-core from nothing, and what the derives add to a large game.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use harness::median;

use crate::Result;
use crate::process::{output, repository};
use crate::table::{Table, figure};

const SETS: usize = 100;
const ABILITIES: usize = 200;
const REBUILDS: usize = 3;

pub(crate) fn run() -> Result<Table> {
    let project = Project::create()?;
    let dependencies_too = project.build("gas-core")?;
    let names = ["gas-core", "with-gas", "with-serde"];
    let mut times = names.map(|_| Vec::new());
    for _ in 0..REBUILDS {
        for (name, times) in names.into_iter().zip(&mut times) {
            project.cargo(&["clean", "-p", name])?;
            times.push(project.build(name)?);
        }
    }
    let [core, gas, serde] = times.map(median);
    let rows = [
        ("gas-core and its dependencies".into(), dependencies_too),
        ("gas-core alone".into(), core),
        (
            format!("{SETS} sets, {ABILITIES} abilities and their schema"),
            gas,
        ),
        ("The same structs with serde's derives alone".into(), serde),
    ];
    Ok(Table::new(
        ["Clean debug build of", "Time"],
        rows.map(|(what, seconds)| [what, format!("{} s", figure(seconds))]),
    ))
}

/// A generated workspace in the temporary directory, removed on drop.
struct Project(PathBuf);

impl Project {
    fn create() -> Result<Self> {
        let root = std::env::temp_dir().join(format!("gas-compile-{}", std::process::id()));
        fs::create_dir(&root)?;
        let project = Self(root);
        let repository = repository();
        let core = format!("gas-core = {{ path = {:?} }}", repository.join("gas-core"));
        project.member("with-gas", &core, &with_gas())?;
        project.member("with-serde", "", &with_serde())?;
        let workspace = "[workspace]\nresolver = \"3\"\nmembers = [\"with-gas\", \"with-serde\"]\n";
        fs::write(project.0.join("Cargo.toml"), workspace)?;
        fs::copy(repository.join("Cargo.lock"), project.0.join("Cargo.lock"))?;
        project.cargo(&["fetch"])?;
        Ok(project)
    }

    fn member(&self, name: &str, dependency: &str, source: &str) -> Result<()> {
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2024\"\n[dependencies]\n{dependency}\n\
             serde = {{ version = \"1\", features = [\"derive\", \"rc\"] }}\n"
        );
        let directory = self.0.join(name);
        fs::create_dir_all(directory.join("src"))?;
        fs::write(directory.join("Cargo.toml"), manifest)?;
        Ok(fs::write(directory.join("src/lib.rs"), source)?)
    }

    /// Seconds to build `package` and whatever it needs that is not built yet.
    fn build(&self, package: &str) -> Result<f64> {
        let start = Instant::now();
        self.cargo(&["build", "-p", package])?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn cargo(&self, arguments: &[&str]) -> Result<()> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(arguments)
            .current_dir(&self.0)
            .env("CARGO_TARGET_DIR", self.0.join("target"))
            .env("CARGO_INCREMENTAL", "0");
        output(&mut cargo).map(drop)
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        if let Err(error) = fs::remove_dir_all(&self.0) {
            eprintln!("could not remove {}: {error}", self.0.display());
        }
    }
}

fn set(index: usize, derives: &str, options: &str) -> String {
    let fields = harness::attributes::NAMES.map(|name| format!("{options} pub {name}: f32,\n"));
    format!(
        "#[derive({derives})]\npub struct Set{index} {{\n{}}}\n",
        fields.concat()
    )
}

fn ability(index: usize, attributes: &str) -> String {
    format!(
        "#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]\n{attributes}\n\
         pub struct Spell{index} {{ pub hits: u32, pub power: f32 }}\n"
    )
}

fn with_serde() -> String {
    let sets = (0..SETS).map(|i| set(i, "Default, serde::Serialize, serde::Deserialize", ""));
    sets.chain((0..ABILITIES).map(|i| ability(i, ""))).collect()
}

/// The schema is part of it, because registering a type is what instantiates its generic code.
fn with_gas() -> String {
    let mut source = String::from("use gas_core::prelude::*;\n");
    let mut registered = String::new();
    for i in 0..SETS {
        source += &set(
            i,
            "AttributeSet",
            "#[gas(default = 100.0, min = 0.0, replicate)]",
        );
        registered += &format!("let schema = schema.set::<Set{i}>();\n");
    }
    for i in 0..ABILITIES {
        let cost = format!("cost(Set{}::MANA = 5.0)", i % SETS);
        source += &ability(
            i,
            &format!("#[derive(Ability)] #[gas({cost}, cooldown = \"1s\")]"),
        );
        source += &format!("#[ability_steps]\nimpl Spell{i} {{{STEPS}}}\n");
        registered += &format!("let schema = schema.ability::<Spell{i}>();\n");
    }
    source
        + &format!(
            "pub fn schema() -> Option<Schema> {{\n\
             let schema = Schema::builder();\n{registered}schema.build().ok()\n}}\n"
        )
}

const STEPS: &str = "
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.wait_target().then(Self::HIT);
        Ok(())
    }

    fn hit(&mut self, cx: &mut AbilityCx<Self>, _target: TargetData) -> AbilityResult {
        self.hits += 1;
        cx.end()
    }
";
