//! Go, with its standard compiler.

use anyhow::{Context, Result};

use super::project::{self, BINDINGS, Project, Tool};
use super::world::{self, World};

const GO: Tool = Tool { program: "go", remedy: "install Go 1.25 or later from https://go.dev/dl" };

/// `-mod=mod` records new modules. The bindings' allocator links to a private name in Go's runtime.
const BUILD: [&str; 5] = ["build", "-mod=mod", "-buildvcs=false", "-buildmode=c-shared", "-ldflags=-checklinkname=0"];

pub fn build(project: &Project) -> Result<Vec<u8>> {
    let world = World::of(project)?;
    let path = module_path(project)?;
    let options = wit_bindgen_go::Opts {
        pkg_name: Some(format!("{path}/{BINDINGS}")),
        export_pkg_name: Some(path),
        ..Default::default()
    };
    world.write_bindings(project, options.build())?;
    project.write(format!("{BINDINGS}/wit_exports/realloc.go"), include_bytes!("realloc.go"))?;
    let mut module = project.compile(&GO, |go| go.args(BUILD).env("GOOS", "wasip1").env("GOARCH", "wasm"))?;
    world.describe_in(&mut module)?;
    world::componentize(&module)
}

fn module_path(project: &Project) -> Result<String> {
    let text = String::from_utf8(project::read(&project.path("go.mod"))?)?;
    let path = text.lines().find_map(|line| line.strip_prefix("module")?.split_whitespace().next());
    Ok(path.context("go.mod names no module: add `module guest`")?.into())
}
