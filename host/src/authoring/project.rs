//! A project's folder: its files, and running a toolchain in it.

use std::ffi::OsStr;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, DirEntry};

/// Where typed bindings are generated.
pub const BINDINGS: &str = "bindings";

/// What a build itself writes. Watching these would make each build start the next.
const GENERATED: [&str; 8] =
    [BINDINGS, "deps", "node_modules", "package-lock.json", "quickjs.wit", "target", "vendor", "__pycache__"];
const SOURCE_EXTENSIONS: [&str; 13] =
    ["c", "go", "h", "js", "json", "mjs", "mod", "py", "rs", "toml", "ts", "txt", "wit"];

/// Added to a file's name where the real one would confuse Cargo in Sluice's own tree.
const DISGUISE: &str = ".in";

pub struct Project {
    pub folder: PathBuf,
}

/// A program of a toolchain.
pub struct Tool<'a> {
    pub program: &'a str,
    /// What to do when it is missing.
    pub remedy: &'a str,
}

impl Project {
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }

    /// Leaves a file alone if it is up to date, since toolchains go by modification times.
    pub(super) fn write(&self, name: impl AsRef<Path>, contents: &[u8]) -> Result<()> {
        let path = self.path(name);
        if fs::read(&path).is_ok_and(|old| old == contents) {
            return Ok(());
        }
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(&path, contents))
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Writes embedded files under `to`.
    pub(super) fn unpack(&self, files: &Dir, to: impl AsRef<Path>) -> Result<()> {
        files.entries().iter().try_for_each(|entry| {
            let name = entry.path().file_name().unwrap_or_default().to_string_lossy();
            let to = to.as_ref().join(name.trim_end_matches(DISGUISE));
            match entry {
                DirEntry::Dir(files) => self.unpack(files, to),
                DirEntry::File(file) => self.write(to, file.contents()),
            }
        })
    }

    /// Like `unpack`, and removes what only an earlier Sluice had.
    pub(super) fn mirror(&self, files: &Dir, to: impl AsRef<Path>) -> Result<()> {
        let root = self.path(to);
        self.unpack(files, &root)?;
        for entry in folders_from(root.clone(), |_| true).iter().flat_map(fs::read_dir).flatten() {
            let path = entry?.path();
            if path.is_file() && !files.contains(path.strip_prefix(&root)?) {
                fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Removes the last build's bindings, so that none outlives its place in the world.
    pub(super) fn clear_bindings(&self) -> Result<()> {
        let bindings = self.path(BINDINGS);
        if bindings.exists() {
            fs::remove_dir_all(&bindings).with_context(|| format!("cannot remove {}", bindings.display()))?;
        }
        Ok(())
    }

    /// Calls `install`, unless the packages in `folder` came from the present `list`.
    pub(super) fn install_packages(
        &self,
        list: &str,
        folder: &str,
        install: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let wanted = read(&self.path(list))?;
        let receipt = self.path(folder).join(".sluice-installed");
        if fs::read(&receipt).is_ok_and(|installed| installed == wanted) {
            return Ok(());
        }
        install()?;
        self.write(receipt, &wanted)
    }

    pub(super) fn run(&self, tool: &Tool, arguments: &[&str]) -> Result<()> {
        self.run_with(tool, |command| command.args(arguments)).map(drop)
    }

    /// Returns its standard output, if `prepare` piped that. The user sees the rest.
    pub(super) fn run_with(&self, tool: &Tool, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<Vec<u8>> {
        let Tool { program, remedy } = *tool;
        let mut command = Command::new(if program.contains('/') { self.path(program) } else { program.into() });
        command.current_dir(&self.folder).stdin(Stdio::null());
        let output = match prepare(&mut command).spawn() {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!("there is no `{program}`: {remedy}"),
            child => {
                child.and_then(|child| child.wait_with_output()).with_context(|| format!("cannot run {program}"))?
            }
        };
        ensure!(output.status.success(), "the build failed: see what `{program}` printed above");
        Ok(output.stdout)
    }

    /// Runs a compiler with `-o FILE`, and returns what it wrote there.
    pub(super) fn compile(&self, tool: &Tool, prepare: impl FnOnce(&mut Command) -> &mut Command) -> Result<Vec<u8>> {
        let scratch = tempfile::tempdir()?;
        let output = scratch.path().join("guest.wasm");
        self.run_with(tool, |command| prepare(command).arg("-o").arg(&output))?;
        read(&output)
    }

    /// The project's folder, and each one below it that may hold sources.
    pub fn source_folders(&self) -> Vec<PathBuf> {
        folders_from(self.folder.clone(), is_source)
    }
}

/// `root`, and the wanted folders below it. Follows no links.
fn folders_from(root: PathBuf, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(&root).into_iter().flatten().flatten();
    let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path());
    inner.filter(|path| is_wanted(path)).flat_map(|path| folders_from(path, is_wanted)).chain([root]).collect()
}

/// Whether a change to this entry of a source folder calls for a build.
pub fn is_source(path: &Path) -> bool {
    let name = path.file_name().and_then(OsStr::to_str).unwrap_or_default();
    let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
    !name.starts_with('.') && !GENERATED.contains(&name) && (SOURCE_EXTENSIONS.contains(&extension) || path.is_dir())
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}
