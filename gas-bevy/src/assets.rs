//! Data files as Bevy assets.

use bevy_app::prelude::*;
use bevy_asset::{AssetLoader, LoadContext, io::Reader, prelude::*};
use bevy_ecs::prelude::*;
use bevy_reflect::TypePath;
use gas_core::{Schema, SchemaBuilder};
use gas_data::Loader;

use crate::{GasSystems, GasWorld, bridge};

/// Loads data files through the `AssetServer`, and keeps the [`GasSchema`] that they make.
///
/// When a file changes, the running [`GasWorld`] is reloaded. Mistakes are logged with their file and
/// line, and the last good data stays in force. It needs Bevy's `AssetPlugin`.
#[derive(Clone)]
#[must_use]
pub struct GasDataPlugin {
    game: SchemaBuilder,
    loader: Loader,
    /// The paths of the game's files, and of each mod's.
    layers: Vec<Vec<String>>,
}

/// The schema that [`GasDataPlugin`] last made. It is inserted once every file has loaded: start a
/// match when it is added.
#[derive(Resource, Clone, Debug)]
pub struct GasSchema(Schema);

impl GasSchema {
    /// The schema, for a world, a server or a client.
    pub fn schema(&self) -> &Schema {
        &self.0
    }
}

impl GasDataPlugin {
    /// With what the game registers in Rust, and no files yet.
    pub fn new(game: SchemaBuilder) -> Self {
        Self {
            game,
            loader: Loader::new(),
            layers: vec![Vec::new()],
        }
    }

    /// Adds a file by its asset path.
    pub fn file(mut self, path: impl Into<String>) -> Self {
        let last = self.layers.len() - 1;
        self.layers[last].push(path.into());
        self
    }

    /// Starts a mod, as [`Loader::layer`] does.
    pub fn layer(mut self) -> Self {
        self.layers.push(Vec::new());
        self
    }

    /// Reads the files with a loader that knows the game's actions, queries and costs.
    pub fn loader(mut self, loader: Loader) -> Self {
        self.loader = loader;
        self
    }
}

impl Plugin for GasDataPlugin {
    fn build(&self, app: &mut App) {
        let rebuild = rebuild
            .run_if(has_news)
            .before(GasSystems::Receive)
            .ambiguous_with_all();
        app.init_asset::<DataFile>()
            .register_asset_loader(ReadBytes)
            .add_systems(PreUpdate, rebuild);
        let server = app.world().resource::<AssetServer>();
        let load =
            |paths: &Vec<String>| paths.iter().map(|path| server.load(path.clone())).collect();
        let handles = self.layers.iter().map(load).collect();
        app.insert_resource(Sources {
            plugin: self.clone(),
            handles,
        });
    }
}

#[derive(Asset, TypePath)]
struct DataFile(Vec<u8>);

/// It claims no extension, so the game's other `.toml` and `.json` assets are left to their own loaders.
#[derive(TypePath)]
struct ReadBytes;

impl AssetLoader for ReadBytes {
    type Asset = DataFile;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<DataFile> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(DataFile(bytes))
    }
}

#[derive(Resource)]
struct Sources {
    plugin: GasDataPlugin,
    /// In the order of the plugin's paths.
    handles: Vec<Vec<Handle<DataFile>>>,
}

impl Sources {
    /// A loader of all the files, once they are all here.
    fn loader(&self, files: &Assets<DataFile>) -> Option<Loader> {
        let mut loader = self.plugin.loader.clone();
        for (paths, handles) in self.plugin.layers.iter().zip(&self.handles) {
            for (path, handle) in paths.iter().zip(handles) {
                loader = loader.bytes(path, files.get(handle)?.0.clone());
            }
            loader = loader.layer();
        }
        Some(loader)
    }
}

fn has_news(mut events: MessageReader<AssetEvent<DataFile>>, sources: Res<Sources>) -> bool {
    let is_news = |event: &&AssetEvent<_>| {
        matches!(
            event,
            AssetEvent::Added { .. } | AssetEvent::Modified { .. }
        )
    };
    events.read().filter(is_news).count() > 0 || sources.is_added()
}

fn rebuild(ecs: &mut World) {
    let sources = ecs.resource::<Sources>();
    let Some(loader) = sources.loader(ecs.resource()) else {
        return;
    };
    let loaded = match loader.load(&sources.plugin.game) {
        Ok(loaded) => loaded,
        Err(mistakes) => return tracing::error!("the data files were not loaded\n{mistakes}"),
    };
    if !loaded.warnings.is_empty() {
        tracing::warn!("{}", loaded.warnings);
    }
    let schema = loaded.schema.clone();
    if ecs.contains_resource::<GasWorld>()
        && let Err(error) = bridge::lend(ecs, |gas, host| {
            Ok(gas.world_mut().with(host).reload(schema)?)
        })
        .flatten()
    {
        tracing::error!(%error, "the running world cannot take the new data, which waits for the next");
    }
    ecs.insert_resource(GasSchema(loaded.schema));
}
