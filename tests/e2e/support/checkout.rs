//! Files that tests read: the project's own, and real payloads, which are kept outside it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

use super::Process;

/// A path in the project.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Installs the packages of a folder in the project, and returns its path.
#[track_caller]
pub fn npm_install(folder: &str) -> PathBuf {
    let folder = checkout(folder);
    Process::piped(Command::new("npm").args(["install", "--ignore-scripts"]).current_dir(&folder)).finish().success();
    folder
}

/// The real payload `SERVICE/KIND.VARIANT`, as it was sent.
pub fn sample(name: &str) -> String {
    fs::read_to_string(payloads().join(format!("{name}.json"))).unwrap()
}

/// Each of a service's real payloads with its `KIND.VARIANT`, in order.
pub fn samples(service: &str) -> Vec<(String, Value)> {
    let mut files: Vec<_> = fs::read_dir(payloads().join(service)).unwrap().map(|file| file.unwrap().path()).collect();
    files.sort();
    let read = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        (name, serde_json::from_slice(&fs::read(path).unwrap()).unwrap())
    };
    files.into_iter().map(read).collect()
}

/// The `KIND` in a sample's name.
pub fn kind_of(sample: &str) -> &str {
    sample.split_once('.').map_or(sample, |(kind, _)| kind)
}

fn payloads() -> PathBuf {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    assert!(test.contains("payloads::"), "{test} must be in a module `payloads`, so that it can be skipped");
    env::var_os("SLUICE_PAYLOADS").expect("SLUICE_PAYLOADS names a folder").into()
}
