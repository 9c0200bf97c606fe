//! The command line, as a home's user runs it.

use std::ffi::OsStr;
use std::os::unix::net::UnixStream;
use std::process::Command;

use serde_json::Value;

use super::{COMPILE_PATIENCE, Home, Output, PATIENCE, Process, eventually, items, within};

impl Home {
    /// Any program, run as this user in the project folder with nothing inherited but PATH.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.user_folder()).current_dir(self.user_path("project"));
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_sluice"));
        command.args(arguments);
        command
    }

    pub fn spawn(&self, arguments: &[&str]) -> Process {
        Process::piped(&mut self.command(arguments))
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Output {
        self.spawn(arguments).finish()
    }

    #[track_caller]
    pub fn run_typing(&self, arguments: &[&str], input: &str) -> Output {
        let mut process = self.spawn(arguments);
        process.type_in(input);
        process.finish()
    }

    /// Runs git in the project folder.
    #[track_caller]
    pub fn git(&self, arguments: &str) {
        let mut command = self.program("git");
        command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        Process::piped(command.args(arguments.split(' '))).finish().success();
    }

    /// Starts `sluice serve`, and waits until a hub is ready.
    #[track_caller]
    pub fn serve(&self) -> Process {
        let server = self.spawn(&["serve"]);
        self.ready_hub();
        server
    }

    /// Waits until a hub listens and has compiled its guests. Returns its process id.
    #[track_caller]
    pub fn ready_hub(&self) -> u32 {
        // Asking for the status any sooner would make that command the hub.
        eventually("a hub runs", || UnixStream::connect(self.path("state/hub.sock")).is_ok());
        self.status_when("the hub listens", |status| status["hub"]["listening"] == true);
        within(COMPILE_PATIENCE, "the guests are compiled", || {
            let status = self.status();
            let ready = items(&status["guests"]).iter().all(|guest| guest["state"] != "compiling");
            status["hub"]["pid"].as_u64().filter(|_| ready)?.try_into().ok()
        })
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        serde_json::from_str(&self.run(&["status", "--json"]).success()).unwrap()
    }

    /// Waits until the status meets `condition`, and returns it.
    #[track_caller]
    pub fn status_when(&self, what: &str, condition: impl Fn(&Value) -> bool) -> Value {
        within(PATIENCE, what, || Some(self.status()).filter(&condition))
    }

    /// Waits until the status of the sources has these words.
    #[track_caller]
    pub fn state_when(&self, words: &str) {
        self.status_when(&format!("the sources show {words:?}"), |now| now["sources"].to_string().contains(words));
    }

    /// The latest entries of the log that are of one `kind`, oldest first.
    #[track_caller]
    pub fn log(&self, kind: &str) -> Vec<Value> {
        let lines = self.run(&["log", "--json"]).success();
        let entries = lines.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        entries.filter(|entry| entry["kind"] == kind).collect()
    }

    /// Waits until a problem shows both on the hub's stderr and in the log.
    #[track_caller]
    pub fn reported(&self, hub: &Process, problem: &str) {
        hub.stderr.wait_for(problem);
        eventually("the log has it", || Value::from(self.log("notice")).to_string().contains(problem));
    }

    /// Waits until a message is in `state`, and returns all that the log knows of it.
    #[track_caller]
    pub fn message_when(&self, id: &str, state: &str) -> Value {
        within(PATIENCE, &format!("message {id} is {state}"), || {
            let message: Value = serde_json::from_str(&self.run(&["log", "--json", id]).success()).unwrap();
            (message["state"] == state).then_some(message)
        })
    }
}
