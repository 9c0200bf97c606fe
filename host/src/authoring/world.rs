//! A project's own WIT world, which says what its guest imports and exports.

use anyhow::{Context, Result, anyhow};
use include_dir::{Dir, include_dir};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME as ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER as ADAPTER,
};
use wit_bindgen_core::wit_parser::{Resolve, UnresolvedPackageGroup, WorldId};
use wit_bindgen_core::{Files, WorldGenerator};
use wit_component::{ComponentEncoder, StringEncoding};

use super::project::{BINDINGS, Project};

pub static INTERFACE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../wit");

/// The folder of a project's world.
pub const WIT: &str = "wit";
pub const WORLD: &str = "wit/world.wit";

/// Gives the project the interface of this very Sluice.
pub fn vendor_interface(project: &Project) -> Result<()> {
    project.mirror(&INTERFACE, "wit/deps/sluice")
}

pub fn imports_http(project: &Project) -> Result<bool> {
    let package = UnresolvedPackageGroup::parse_dir(project.path(WIT))?.main;
    Ok(package.foreign_deps.keys().any(|used| used.namespace == "wasi" && used.name == "http"))
}

/// For the languages whose compilers know nothing of components.
pub struct World {
    resolve: Resolve,
    id: WorldId,
}

impl World {
    pub fn of(project: &Project) -> Result<Self> {
        vendor_interface(project)?;
        let mut resolve = Resolve::default();
        let (package, _) =
            resolve.push_dir(project.path(WIT)).map_err(|error| anyhow!(resolve.render_error(&error)))?;
        let id = resolve.select_world(&[package], None)?;
        Ok(Self { resolve, id })
    }

    pub fn write_bindings(&self, project: &Project, mut generator: Box<dyn WorldGenerator>) -> Result<()> {
        let mut files = Files::default();
        generator.generate(&mut self.resolve.clone(), self.id, &mut files)?;
        project.clear_bindings()?;
        files.iter().try_for_each(|(name, contents)| project.write(format!("{BINDINGS}/{name}"), contents))
    }

    pub fn describe_in(&self, module: &mut Vec<u8>) -> Result<()> {
        wit_component::embed_component_metadata(module, &self.resolve, self.id, StringEncoding::UTF8)
    }
}

/// Makes a component of a module that was built for WASI 0.1, and describes its world.
pub fn componentize(module: &[u8]) -> Result<Vec<u8>> {
    let encode = || ComponentEncoder::default().validate(true).module(module)?.adapter(ADAPTER_NAME, ADAPTER)?.encode();
    encode().context("the code does not fit the world in wit/")
}
