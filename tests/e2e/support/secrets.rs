//! Giving a home its secrets, and looking for them afterwards.

use std::fs;
use std::path::Path;

use super::{Agent, Event, Home, Output, assert_mentions};

impl Home {
    pub fn add_secret(&self, name: &str, value: &str) {
        self.write("secrets.env", format!("{}{name}={value}\n", self.read("secrets.env")));
    }

    /// Runs `sluice add` with the API at `api`, and types each of `secrets` at its prompt.
    #[track_caller]
    pub fn add_bot(&self, guest: &str, name: &str, api: &str, secrets: &[impl AsRef<str>]) -> Output {
        let lines: String = secrets.iter().flat_map(|secret| [secret.as_ref(), "\n"]).collect();
        self.run_typing(&["add", guest, "--as", name, "--set", &format!("api={api}"), "--yes"], &lines)
    }

    /// All that is in the state's files, as text.
    pub fn stored(&self) -> String {
        contents(&self.path("state"))
    }

    /// Asserts that no secret is in `result`, in what the user can print, or in the state. The last two know `event`.
    #[track_caller]
    pub fn assert_secrets_show_nowhere(&self, secrets: &[impl AsRef<str>], agent: &Agent, event: &Event, result: &str) {
        let printed = [&["status"][..], &["log"], &["log", event.id()]].map(|words| self.run(words).success()).concat();
        let stored = self.stored();
        assert_mentions(&stored, &[&event.content]);
        assert_mentions(&printed, &[&event.content]);
        let seen = [stored, printed, result.into(), agent.process.stderr.text(), self.read("sluice.toml")].concat();
        for secret in secrets.iter().map(AsRef::as_ref) {
            assert!(!seen.contains(secret), "{secret} shows");
        }
    }
}

fn contents(path: &Path) -> String {
    match fs::read_dir(path) {
        // The cache is a link to compiled code, which all tests share.
        Ok(_) if path.is_symlink() => String::new(),
        Ok(entries) => entries.map(|entry| contents(&entry.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned(),
    }
}
