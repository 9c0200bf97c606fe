//! Puts the few functions that a session and a hub run next to each other.
//!
//! Linux maps a binary in runs of 64 KiB or more, so scattered among the rest they would bring most of it into memory.
//! `tests/bench/run layout` writes their list. A name that is missing from it, or out of date, costs only memory.

use std::path::Path;
use std::{env, fs};

use crate::Result;

const FUNCTIONS: &str = include_str!("layout.txt");
/// What comes before the hash in a symbol.
const HASH: &str = "17h";

pub fn arrange(out: &Path) -> Result<()> {
    // Some linkers take no scripts.
    let has_usual_linker =
        env::var_os("RUSTC_LINKER").is_none() && !env::var("CARGO_ENCODED_RUSTFLAGS")?.contains("link");
    if env::var("PROFILE")? == "release" && env::var("TARGET")? == "x86_64-unknown-linux-gnu" && has_usual_linker {
        let path = out.join("layout.ld");
        fs::write(&path, script())?;
        println!("cargo::rustc-link-arg-bins=-T{}", path.display());
    }
    Ok(())
}

fn script() -> String {
    // A symbol's hash changes with the compiler and the crates' versions. The rest of it matches its siblings too.
    let unhashed = FUNCTIONS.lines().filter_map(|name| Some(&name[..name.rfind(HASH)? + HASH.len()]));
    let names = FUNCTIONS.lines().chain(unhashed);
    let used: String = names.map(|name| format!("*(.text.{name}* .text.unlikely.{name}*)\n")).collect();
    format!(
        "SECTIONS {{ .text.used : {{ {used} }} }} INSERT BEFORE .text;
         SECTIONS {{ .rodata.guests : {{ *(.rodata.*bundled*WASM*) }} }} INSERT AFTER .eh_frame;"
    )
}
