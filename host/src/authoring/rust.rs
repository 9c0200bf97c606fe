//! Rust, with a copy of the SDK inside the project.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use toml_edit::DocumentMut;

use super::project::{self, Project, Tool};
use super::world::{INTERFACE, WIT};

static SDK_SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../guest-sdk/src");
const SDK_MANIFEST: &str = include_str!("../../../guest-sdk/Cargo.toml");
const WORKSPACE_MANIFEST: &str = include_str!("../../../Cargo.toml");
const SDK: &str = "vendor/sluice-guest";
const MANIFEST: &str = "Cargo.toml";

const TARGET: &str = "wasm32-wasip2";
const REMEDY: &str = "install Rust from https://rustup.rs, then run `rustup target add wasm32-wasip2`";
const CARGO: Tool = Tool { program: "cargo", remedy: REMEDY };
const RUSTC: Tool = Tool { program: "rustc", remedy: REMEDY };

/// A line of Cargo's JSON output.
#[derive(Deserialize)]
struct Report {
    #[serde(default)]
    filenames: Vec<PathBuf>,
}

pub fn build(project: &Project) -> Result<Vec<u8>> {
    let libraries = project.run_with(&RUSTC, |rustc| {
        rustc.args(["--print", "target-libdir", "--target", TARGET]).stdout(Stdio::piped())
    })?;
    ensure!(
        Path::new(str::from_utf8(&libraries)?.trim()).exists(),
        "Rust cannot build for WebAssembly yet: run `rustup target add {TARGET}`"
    );
    if project.path(SDK).exists() {
        vendor_sdk(project)?;
    }
    let reports = project.run_with(&CARGO, |cargo| {
        cargo
            .args(["build", "--target", TARGET, "--message-format", "json-render-diagnostics"])
            // Defined here too, for a project that did not begin as the starter.
            .args(["--profile", "guest", "--config", "profile.guest.inherits='release'"])
            .stdout(Stdio::piped())
    })?;
    let reports = str::from_utf8(&reports)?.lines().filter_map(|line| serde_json::from_str::<Report>(line).ok());
    let component = reports
        .flat_map(|report| report.filenames)
        .rfind(|file| file.extension().is_some_and(|extension| extension == "wasm"))
        .context("Cargo built no .wasm file: add `crate-type = [\"cdylib\"]` under [lib] in Cargo.toml")?;
    project::read(&component)
}

/// Projects of one name would take each other's builds from a shared target directory.
pub fn name_package(project: &Project, name: &str) -> Result<()> {
    let mut manifest: DocumentMut = String::from_utf8(project::read(&project.path(MANIFEST))?)?.parse()?;
    manifest["package"]["name"] = toml_edit::value(name);
    project.write(MANIFEST, manifest.to_string().as_bytes())
}

/// Gives the project the SDK of this very Sluice.
pub fn vendor_sdk(project: &Project) -> Result<()> {
    let sdk = Path::new(SDK);
    project.mirror(&SDK_SOURCES, sdk.join("src"))?;
    project.mirror(&INTERFACE, sdk.join(WIT))?;
    project.write(sdk.join(MANIFEST), standalone_manifest()?.as_bytes())
}

/// The SDK's manifest, as a workspace of its own that has what it inherits from Sluice's.
fn standalone_manifest() -> Result<String> {
    let mut manifest: toml::Table = SDK_MANIFEST.parse()?;
    manifest.retain(|table, _| ["package", "features", "dependencies", "target"].contains(&table));
    let mut root: toml::Table = WORKSPACE_MANIFEST.parse()?;
    let workspace = root.get_mut("workspace").and_then(toml::Value::as_table_mut).context("no [workspace]")?;
    workspace.retain(|key, _| ["package", "dependencies"].contains(&key));
    manifest.insert("workspace".into(), workspace.clone().into());
    Ok(manifest.to_string())
}
