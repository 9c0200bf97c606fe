//! JavaScript and TypeScript, through jco.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};

use super::project::{self, BINDINGS, Project, Tool};
use super::world::{self, WIT, WORLD};

pub const JAVASCRIPT_ENTRY: &str = "src/guest.js";
pub const TYPESCRIPT_ENTRY: &str = "src/guest.ts";

const NPM: Tool = Tool { program: "npm", remedy: "install Node.js 20 or later from https://nodejs.org" };
const JCO: Tool =
    Tool { program: "node_modules/.bin/jco", remedy: "run `npm install --save-dev @bytecodealliance/jco`" };
const TSC: Tool = Tool { program: "node_modules/.bin/tsc", remedy: "run `npm install --save-dev typescript`" };

struct Engine {
    name: &'static str,
    /// For `jco componentize`.
    flags: &'static [&'static str],
    /// Declares its globals to TypeScript.
    globals: &'static str,
}

/// Small and quick, but with few web APIs.
const QUICKJS: Engine = Engine {
    name: "quickjs",
    flags: &["--world-name", "quickjs", "--backend-qjs-disable-async"],
    globals: "declare const console: Record<'log' | 'debug' | 'info' | 'warn' | 'error', (...all: unknown[]) => void>;",
};
const QUICKJS_WORLD: &[u8] = include_bytes!("quickjs.wit");
const QUICKJS_WORLD_FILE: &str = "wit/quickjs.wit";

/// Has `fetch`.
const STARLINGMONKEY: Engine = Engine {
    name: "starlingmonkey",
    flags: &["--world-name", "guest", "--disable", "fetch-event"],
    globals: "/// <reference lib='webworker' />",
};

/// Holds each engine's options, by its name.
static BUNDLER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/authoring/javascript/bundler");
const BUNDLER_FOLDER: &str = "node_modules/.sluice";

/// The WIT of WASI that jco ships, one package to a folder.
const WASI_WIT: &str = "node_modules/@bytecodealliance/jco/lib/wit/builtin/0.2.12";

pub fn build(project: &Project, entry: &str) -> Result<Vec<u8>> {
    project.install_packages("package.json", "node_modules", || {
        project.run(&NPM, &["install", "--include=dev", "--no-audit", "--no-fund"])
    })?;
    world::vendor_interface(project)?;
    vendor_wasi(project).context("cannot copy the WIT of WASI from jco: use the version in a new project")?;
    project.write(QUICKJS_WORLD_FILE, QUICKJS_WORLD)?;
    project.mirror(&BUNDLER, BUNDLER_FOLDER)?;
    let engine = if world::imports_http(project)? { STARLINGMONKEY } else { QUICKJS };
    project.clear_bindings()?;
    project.run(&JCO, &["guest-types", WIT, "--world-name", "guest", "--quiet", "--out-dir", BINDINGS])?;
    project.write(format!("{BINDINGS}/globals.d.ts"), engine.globals.as_bytes())?;
    if entry == TYPESCRIPT_ENTRY {
        project.run(&TSC, &["--noEmit"])?;
    }
    // All that jco prints on stdout is the name of the scratch file.
    let component = project.compile(&JCO, |jco| {
        jco.args(["componentize", entry, "--wit", WIT, "--backend", engine.name])
            .args(engine.flags)
            .args(["--bundle", "--bundle-config", &format!("{BUNDLER_FOLDER}/{}.mjs", engine.name)])
            .stdout(Stdio::null())
    })?;
    // jco adds imports of its own for those.
    ensure!(
        project::read(&project.path(QUICKJS_WORLD_FILE))? == QUICKJS_WORLD,
        "it uses `fetch`, or a Node API that a guest cannot have. \
         For `fetch`, add `import wasi:http/outgoing-handler@0.2.12;` to {WORLD}"
    );
    Ok(component)
}

fn vendor_wasi(project: &Project) -> Result<()> {
    for package in project.path(WASI_WIT).read_dir()? {
        let package = package?;
        let wit = project::read(&package.path().join("package.wit"))?;
        project.write(Path::new("wit/deps").join(package.file_name()).join("package.wit"), &wit)?;
    }
    Ok(())
}
