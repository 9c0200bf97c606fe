//! A temporary user with a Sluice home, a port of its own, and the command line.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::net::{SocketAddr, TcpListener};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::guests::COMPILE_PATIENCE;
use super::process::Output;
use super::{Caller, PATIENCE, Process, eventually, items, within};

pub const DEV_TOKEN: &str = "dev-4f9c2e7a1b8d6035c7e1";
pub const CI_TOKEN: &str = "ci-90b3d5a8e2f7146c0a9d";

/// Settings that lift the budget.
pub const UNLIMITED: &str = "[delivery]\nevents_per_minute = 0\nbytes_per_hour = 0\n";

/// The source that every configured home has. `dev` approves; `ci` may only post.
const LOCAL: &str = r#"
[sources.local]
path = "/"
auth = "token"
tokens = { dev = "DEV_TOKEN", ci = "CI_TOKEN" }
approvers = ["dev"]
"#;

/// Below the ports that the system hands to clients, so none is taken while a hub restarts.
const PORTS: std::ops::Range<u16> = 20_000..30_000;

pub struct Home {
    user: TempDir,
    pub address: SocketAddr,
    _port_claim: File,
}

impl Home {
    /// A home with the source `local`.
    pub fn new() -> Self {
        Self::with("")
    }

    /// A home with `settings` beside the source `local`.
    pub fn with(settings: &str) -> Self {
        let home = Self::unmade();
        make_private_folder(&home.path("guests"));
        home.share_compile_cache();
        home.write("secrets.env", format!("DEV_TOKEN={DEV_TOKEN}\nCI_TOKEN={CI_TOKEN}\n"));
        home.configure(settings);
        home
    }

    /// A user who has not run `sluice init` yet.
    pub fn unmade() -> Self {
        let (address, _port_claim) = claim_port();
        let home = Self { user: TempDir::new().unwrap(), address, _port_claim };
        make_private_folder(&home.user_path("project"));
        home
    }

    /// Lets this home use what other tests have compiled.
    pub fn share_compile_cache(&self) {
        let cache = self.path("state/cache");
        make_private_folder(&cache);
        fs::remove_dir(&cache).unwrap();
        symlink(shared_folder("compile-cache"), cache).unwrap();
    }

    /// A path in the Sluice home.
    pub fn path(&self, name: &str) -> PathBuf {
        self.user_path(".sluice").join(name)
    }

    /// A path in `$HOME`.
    pub fn user_path(&self, name: &str) -> PathBuf {
        self.user.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces a file in one step, so that a hub never sees half of it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let draft = self.user_path("draft");
        fs::write(&draft, contents).unwrap();
        fs::set_permissions(&draft, fs::Permissions::from_mode(0o600)).unwrap();
        fs::rename(draft, self.path(name)).unwrap();
    }

    /// Rewrites sluice.toml with `settings` beside the source `local`.
    pub fn configure(&self, settings: &str) {
        self.write("sluice.toml", format!("listen = \"{}\"\n{settings}\n{LOCAL}", self.address));
    }

    /// Configures a running hub, and waits until the settings apply.
    #[track_caller]
    pub fn reconfigure(&self, settings: &str) {
        let marker = format!("edit-{}", fastrand::u32(..));
        let source = format!("[sources.{marker}]\npath = '/{marker}'\nauth = 'none'");
        self.configure(&format!("{settings}\n{source}"));
        self.status_when("the edit applies", |now| now["sources"].to_string().contains(&marker));
        self.ready_hub();
    }

    /// Replaces a piece of sluice.toml.
    pub fn edit(&self, old: &str, new: &str) {
        let settings = self.read("sluice.toml");
        assert!(settings.contains(old), "no {old:?} in:\n{settings}");
        self.write("sluice.toml", settings.replace(old, new));
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.path("state/sluice.db")).unwrap()
    }

    pub fn anonymous(&self) -> Caller {
        Caller::new(self.address)
    }

    pub fn dev(&self) -> Caller {
        self.anonymous().bearer(DEV_TOKEN)
    }

    pub fn ci(&self) -> Caller {
        self.anonymous().bearer(CI_TOKEN)
    }

    /// Any program, run as this user in the project folder with nothing inherited but PATH.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.user.path()).current_dir(self.user_path("project"));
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

fn make_private_folder(path: &Path) {
    DirBuilder::new().recursive(true).mode(0o700).create(path).unwrap();
}

fn shared_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    make_private_folder(&folder);
    folder
}

/// Finds a free port, and locks a file to keep it from tests in this and any other process.
pub fn claim_port() -> (SocketAddr, File) {
    let claim = |port: u16| {
        let file = File::create(shared_folder("ports").join(port.to_string())).unwrap();
        file.try_lock().ok()?;
        let address = TcpListener::bind(("127.0.0.1", port)).ok()?.local_addr().unwrap();
        Some((address, file))
    };
    PORTS.into_iter().find_map(claim).expect("a free port")
}
