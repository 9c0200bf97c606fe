//! A temporary user with a Sluice home and a port of its own.

use std::fs::{self, DirBuilder, File};
use std::net::{SocketAddr, TcpListener};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::Caller;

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
    /// Set if its hub is on another machine.
    pub nats_user: Option<String>,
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
        let home = Self { user: TempDir::new().unwrap(), address, nats_user: None, _port_claim };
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

    /// `$HOME`.
    pub fn user_folder(&self) -> &Path {
        self.user.path()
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
        self.write("sluice.toml", self.beside_local(settings));
    }

    /// Configures a running hub, and waits until the settings apply.
    #[track_caller]
    pub fn reconfigure(&self, settings: &str) {
        self.apply(&self.beside_local(settings));
        self.ready_hub();
    }

    /// Waits until the hub has taken up the changes made to sluice.toml so far.
    #[track_caller]
    pub fn catch_up(&self) {
        self.apply(&self.read("sluice.toml"));
    }

    /// Writes sluice.toml with one more source, and waits until that shows.
    #[track_caller]
    fn apply(&self, file: &str) {
        let marker = format!("edit-{}", fastrand::u32(..));
        self.write("sluice.toml", format!("{file}\n[sources.{marker}]\npath = '/{marker}'\nauth = 'none'\n"));
        self.state_when(&marker);
    }

    fn beside_local(&self, settings: &str) -> String {
        format!("listen = \"{}\"\n{settings}\n{LOCAL}", self.address)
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
