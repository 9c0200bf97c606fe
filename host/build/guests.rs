//! Builds every guest under guests/ and lists them for `include!`.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use sha2::{Digest, Sha256};

use crate::Result;

const TARGET: &str = "wasm32-wasip2";

pub fn bundle(out: &Path) -> Result<()> {
    for input in ["../guests", "../guest-sdk/src", "../guest-sdk/Cargo.toml", "../wit", "../Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    // `sluice guest new` embeds these, and a new file there is not one that rustc knows of.
    println!("cargo::rerun-if-changed=../guest-sdk/starters");
    if !target_is_installed()? {
        println!("cargo::error=the bundled guests need a target: run `rustup target add {TARGET}`");
        return Ok(());
    }

    // The outer build locks only its own profile's folder, so all profiles share these guests.
    let target_dir = out.ancestors().nth(4).ok_or("OUT_DIR is not in a target directory")?;
    let names = guest_names()?;
    build(&names, target_dir)?;

    let mut list = String::from("&[");
    for name in names {
        let wasm = fs::read(target_dir.join(format!("{TARGET}/guest/{name}.wasm")))?;
        let digest = hex::encode(Sha256::digest(&wasm));
        let copy = out.join(format!("{name}.wasm"));
        fs::write(&copy, &wasm)?;
        // A static has a section of its own, which `layout` can name.
        let bytes = format!("{{ static WASM: [u8; {}] = *include_bytes!({copy:?}); &WASM }}", wasm.len());
        write!(list, "Bundled {{ name: {name:?}, digest: {digest:?}, wasm: {bytes} }},")?;
    }
    Ok(fs::write(out.join("bundled.rs"), list + "]")?)
}

fn target_is_installed() -> Result<bool> {
    let printed = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    Ok(Path::new(str::from_utf8(&printed.stdout)?.trim()).exists())
}

fn guest_names() -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir("../guests")? {
        let entry = entry?;
        // The other crates there are libraries that guests share.
        if fs::read_to_string(entry.path().join("Cargo.toml")).is_ok_and(|manifest| manifest.contains("cdylib")) {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

fn build(names: &[String], target_dir: &Path) -> Result<()> {
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--profile", "guest", "--target", TARGET, "--target-dir"])
        .arg(target_dir)
        .args(names.iter().flat_map(|name| ["--package", name]))
        // The host's flags and clippy's wrapper are not meant for the guests.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if status.success() { Ok(()) } else { Err("the bundled guests did not build".into()) }
}
