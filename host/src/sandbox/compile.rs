//! From a .wasm file to native code, through the cache.
//!
//! Compiling has no bound on time or memory, so it runs in a process of its own, which can be
//! limited and killed, and which leaves nothing behind in the hub's heap.

use std::borrow::Cow;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};
use rustix::process::{Resource, Rlimit};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;
use wasmtime::Engine;
use wasmtime::component::Component;

use super::{Bundled, Sandbox, engine, interruptible, limits};
use crate::{home, text};

/// The hidden command that runs [`run_compiler`].
pub const COMMAND: &str = "compile";
const TIME_LIMIT: Duration = Duration::from_secs(300);
const MEMORY_LIMIT: u64 = 4 << 30;
/// Compiled code that nothing has loaded for this long is removed.
const CACHE_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

/// Each compiler uses every core; a few at once keep a slow one from holding up the rest.
static COMPILERS: Semaphore = Semaphore::const_new(3);

/// A component's bytes.
#[derive(Clone)]
pub struct Wasm {
    pub bytes: Cow<'static, [u8]>,
    /// SHA-256, in hex.
    pub digest: String,
    pub is_bundled: bool,
}

impl Wasm {
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let found = fs::metadata(path).with_context(unreadable)?;
        ensure!(found.is_file(), "{} is not a regular file", path.display());
        ensure!(
            found.len() <= limits::FILE_BYTES as u64,
            "the file is over the limit of {} MiB",
            limits::FILE_BYTES >> 20
        );
        let bytes = fs::read(path).with_context(unreadable)?;
        check_preamble(&bytes)?;
        Ok(Self { digest: hex::encode(Sha256::digest(&bytes)), bytes: bytes.into(), is_bundled: false })
    }
}

impl From<&Bundled> for Wasm {
    fn from(bundled: &Bundled) -> Self {
        Self { bytes: bundled.wasm.into(), digest: bundled.digest.into(), is_bundled: true }
    }
}

pub fn is_core_module(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\0asm\x01\0\0\0")
}

fn check_preamble(bytes: &[u8]) -> Result<()> {
    ensure!(!bytes.is_empty(), "the file is empty");
    ensure!(bytes.starts_with(b"\0asm"), "the file is not WebAssembly");
    ensure!(
        !is_core_module(bytes),
        "this is a core module, and a guest must be a component: build for the target wasm32-wasip2, \
         or convert it with `wasm-tools component new`"
    );
    Ok(())
}

impl Sandbox {
    pub(super) async fn component(&self, engine: &Engine, wasm: &Wasm) -> Result<Component> {
        let mut engine_hash = DefaultHasher::new();
        (env!("CARGO_PKG_VERSION"), engine.precompile_compatibility_hash()).hash(&mut engine_hash);
        let compiled = self.cache.join(format!("{}-{:016x}.cwasm", wasm.digest, engine_hash.finish()));
        if let Ok(component) = load_compiled(engine, &compiled) {
            return Ok(component);
        }
        let _turn = COMPILERS.acquire().await?;
        // Another use of the same file may have had its turn meanwhile.
        if let Ok(component) = load_compiled(engine, &compiled) {
            return Ok(component);
        }
        tokio::time::timeout(TIME_LIMIT, compile_apart(&wasm.bytes, &compiled))
            .await
            .with_context(|| format!("compiling it took over {} s", TIME_LIMIT.as_secs()))??;
        load_compiled(engine, &compiled)
    }
}

#[expect(unsafe_code, reason = "loading native code cannot be checked")]
fn load_compiled(engine: &Engine, path: &Path) -> Result<Component> {
    let _ = File::open(path)?.set_modified(SystemTime::now());
    // SAFETY: only `run_compiler` writes to the cache, which is private to the user, and it
    // replaces a file whole, never in place.
    Ok(unsafe { Component::deserialize_file(engine, path) }?)
}

async fn compile_apart(wasm: &[u8], compiled: &Path) -> Result<()> {
    let mut compiler = Command::new(own_executable()?)
        .arg(COMMAND)
        .arg(wasm.len().to_string())
        .arg(compiled)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .context("cannot start the compiler")?;
    // Open until the end: the compiler leaves when it closes, so it cannot be orphaned.
    let mut lifeline = compiler.stdin.take().context("the compiler has no input")?;
    let sent = lifeline.write_all(wasm).await;
    let output = compiler.wait_with_output().await?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let said = text::excerpt(said.trim_start_matches("sluice: "), limits::REASON_BYTES);
        bail!("{}", if said.is_empty() { format!("the compiler ended with {}", output.status) } else { said });
    }
    Ok(sent?)
}

/// On Linux, this very build even if an upgrade has replaced the file.
fn own_executable() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

/// The compiler's process: compiles `length` bytes of stdin into the file `compiled`.
pub fn run_compiler(length: usize, compiled: &Path) -> Result<()> {
    // Both are courtesies that a system may refuse.
    let _ = rustix::process::nice(10);
    let _ =
        rustix::process::setrlimit(Resource::Data, Rlimit { current: Some(MEMORY_LIMIT), maximum: Some(MEMORY_LIMIT) });

    let mut wasm = vec![0; length];
    io::stdin().read_exact(&mut wasm)?;
    std::thread::spawn(|| {
        let _ = io::stdin().read(&mut [0]);
        std::process::exit(1);
    });
    let engine = Engine::new(&engine::config())?;
    let code = interruptible::rewrite(&wasm).and_then(|wasm| Ok(engine.precompile_component(&wasm)?));
    let code = code.context("not a valid component, or only half written")?;
    check_metadata(&code)?;
    home::replace_file(compiled, &code)?;
    prune(compiled.parent().context("the cache has no folder")?)
}

fn check_metadata(code: &[u8]) -> Result<()> {
    let code = ElfFile64::<Endianness>::parse(code)?;
    let metadata = code.section_by_name(".wasmtime.info").context("the compiled code has no metadata")?;
    ensure!(
        metadata.size() <= limits::METADATA_BYTES as u64,
        "it has too many parts: describing them takes over {} MiB",
        limits::METADATA_BYTES >> 20
    );
    Ok(())
}

fn prune(cache: &Path) -> Result<()> {
    for entry in fs::read_dir(cache)?.flatten() {
        let unused_for = entry.metadata().and_then(|found| found.modified()).ok().and_then(|at| at.elapsed().ok());
        if unused_for > Some(CACHE_LIFETIME) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}
