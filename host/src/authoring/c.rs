//! C, through Zig, which brings its own Clang and a libc for WASI.

use std::path::PathBuf;

use anyhow::Result;

use super::project::{BINDINGS, Project, Tool};
use super::world::{self, World};

const ZIG: Tool = Tool {
    program: "zig",
    remedy: "install Zig, which compiles C, from https://ziglang.org/download or with `brew install zig`",
};

const FLAGS: [&str; 6] =
    ["--target=wasm32-wasi", "-mexec-model=reactor", "-O2", "-g0", "-Wall", "-Wl,-z,stack-size=262144"];

pub fn build(project: &Project) -> Result<Vec<u8>> {
    World::of(project)?.write_bindings(project, wit_bindgen_c::Opts::default().build())?;
    let sources = sources(project)?;
    world::componentize(&project.compile(&ZIG, |zig| zig.arg("cc").args(FLAGS).args(["-I", BINDINGS]).args(sources))?)
}

/// Among them is the object file in which the bindings describe the world.
fn sources(project: &Project) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in project.path("src").read_dir()?.chain(project.path(BINDINGS).read_dir()?) {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "c" || extension == "o"));
    files.sort();
    Ok(files)
}
