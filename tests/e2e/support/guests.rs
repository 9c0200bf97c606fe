//! The guests of tests/guests, and putting them into a home.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Home, items, within};

/// A debug build of the host compiles slowly, above all beside other tests.
pub const COMPILE_PATIENCE: Duration = Duration::from_secs(120);

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = Command::new(env!("CARGO"))
        .args("build --target wasm32-wasip2 --profile guest -p test-guests --examples".split(' '))
        .output()
        .unwrap();
    assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
    Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("wasm32-wasip2/guest/examples")
});

/// The component built from `tests/guests/examples/NAME.rs`.
pub fn guest(name: &str) -> Vec<u8> {
    std::fs::read(BUILT.join(format!("{name}.wasm"))).unwrap()
}

impl Home {
    /// Puts test guests into guests/, for a hub that has yet to start.
    pub fn with_guests(self, names: &[&str]) -> Self {
        for name in names {
            self.write(&format!("guests/{name}.wasm"), guest(name));
        }
        self
    }

    /// Drops a test guest into guests/, and waits until it runs.
    #[track_caller]
    pub fn drop_in(&self, name: &str) {
        self.drop_in_as(name, name);
    }

    /// Drops the test guest `example` in as `NAME.wasm`, and waits until that very file runs.
    #[track_caller]
    pub fn drop_in_as(&self, example: &str, name: &str) {
        let component = guest(example);
        let digest = hex::encode(Sha256::digest(&component));
        self.write(&format!("guests/{name}.wasm"), component);
        self.guest_when(name, |guest| guest["state"] == "ready" && guest["digest"] == digest);
    }

    /// Removes a guest's file, and waits until the hub has let go of it.
    #[track_caller]
    pub fn remove_guest(&self, name: &str) {
        std::fs::remove_file(self.path(&format!("guests/{name}.wasm"))).unwrap();
        self.status_when("the guest is gone", |status| named(status, name).is_none());
    }

    /// Waits until a guest's entry in the status meets `condition`, and returns the entry.
    #[track_caller]
    pub fn guest_when(&self, name: &str, condition: impl Fn(&Value) -> bool) -> Value {
        within(COMPILE_PATIENCE, &format!("the guest {name} is as expected"), || {
            named(&self.status(), name).filter(|guest| condition(guest)).cloned()
        })
    }

    /// Waits until the status names a problem with a guest, and returns it.
    #[track_caller]
    pub fn guest_problem(&self, name: &str) -> String {
        self.guest_when(name, |guest| guest["problem"].is_string())["problem"].to_string()
    }
}

fn named<'a>(status: &'a Value, name: &str) -> Option<&'a Value> {
    items(&status["guests"]).iter().find(|guest| guest["name"] == name)
}
