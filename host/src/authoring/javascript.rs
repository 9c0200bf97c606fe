//! JavaScript and TypeScript, through jco.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result};

use super::project::{self, BINDINGS, Project, Tool};
use super::world::{self, WIT};

pub const JAVASCRIPT_ENTRY: &str = "src/guest.js";
pub const TYPESCRIPT_ENTRY: &str = "src/guest.ts";

const NPM: Tool = Tool { program: "npm", remedy: "install Node.js 20 or later from https://nodejs.org" };
const JCO: Tool =
    Tool { program: "node_modules/.bin/jco", remedy: "run `npm install --save-dev @bytecodealliance/jco`" };
const TSC: Tool = Tool { program: "node_modules/.bin/tsc", remedy: "run `npm install --save-dev typescript`" };

/// Small and quick, but with no web APIs.
const QUICKJS: [&str; 3] = ["--backend", "quickjs", "--backend-qjs-disable-async"];
/// Has `fetch`.
const STARLINGMONKEY: [&str; 4] = ["--backend", "starlingmonkey", "--disable", "fetch-event"];

/// The WIT of WASI that jco ships, one package to a folder.
const WASI_WIT: &str = "node_modules/@bytecodealliance/jco/lib/wit/builtin/0.2.12";

pub fn build(project: &Project, entry: &str) -> Result<Vec<u8>> {
    project.install_packages("package.json", "node_modules", || {
        project.run(&NPM, &["install", "--include=dev", "--no-audit", "--no-fund"])
    })?;
    world::vendor_interface(project)?;
    let engine: &[&str] = if world::imports_http(project)? {
        vendor_wasi(project).context("cannot copy the WIT of wasi:http from jco: use the version in a new project")?;
        &STARLINGMONKEY
    } else {
        &QUICKJS
    };
    project.clear_bindings()?;
    project.run(&JCO, &["guest-types", WIT, "--quiet", "--out-dir", BINDINGS])?;
    if entry == TYPESCRIPT_ENTRY {
        project.run(&TSC, &["--noEmit"])?;
    }
    // All that jco prints on stdout is the name of the scratch file.
    project.compile(&JCO, |jco| {
        jco.args(["componentize", entry, "--bundle", "--wit", WIT]).args(engine).stdout(Stdio::null())
    })
}

fn vendor_wasi(project: &Project) -> Result<()> {
    for package in project.path(WASI_WIT).read_dir()? {
        let package = package?;
        let wit = project::read(&package.path().join("package.wit"))?;
        project.write(Path::new("wit/deps").join(package.file_name()).join("package.wit"), &wit)?;
    }
    Ok(())
}
