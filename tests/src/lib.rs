//! Compiles and runs the code in the README and the manual. The Bevy page is compiled by gas-bevy, and
//! the one on rollback by `netcode/ggrs`.

macro_rules! pages {
    ($($module:ident = $path:literal,)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../", $path))]
        mod $module {}
    )*};
}

pages! {
    readme = "README.md",
    abilities = "docs/abilities.md",
    architecture = "docs/architecture.md",
    attributes = "docs/attributes.md",
    cookbook = "docs/cookbook.md",
    data_abilities = "docs/data-abilities.md",
    data_files = "docs/data-files.md",
    debugging = "docs/debugging.md",
    effects = "docs/effects.md",
    engines = "docs/engines.md",
    first_game = "docs/first-game.md",
    macros = "docs/macros.md",
    montages_and_cues = "docs/montages-and-cues.md",
    movement = "docs/movement.md",
    multiplayer = "docs/multiplayer.md",
    performance = "docs/performance.md",
    prediction = "docs/prediction.md",
    saves = "docs/saves.md",
    tags = "docs/tags.md",
    tasks = "docs/tasks.md",
    unreal = "docs/unreal.md",
}
