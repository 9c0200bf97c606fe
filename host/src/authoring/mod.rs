//! Starting and building a guest's project. Each language's recipe has a module.

mod c;
mod go;
mod javascript;
mod project;
mod python;
mod rust;
mod starter;
mod world;

use anyhow::{Result, bail, ensure};

pub use project::{Project, is_source};
pub use starter::create;
use world::WORLD;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    Rust,
    #[value(alias = "javascript")]
    Js,
    #[value(alias = "typescript")]
    Ts,
    Python,
    Go,
    C,
}

/// The file that marks a project of each language. The first that exists decides.
const MARKERS: [(&str, Language); 6] = [
    (javascript::TYPESCRIPT_ENTRY, Language::Ts),
    (javascript::JAVASCRIPT_ENTRY, Language::Js),
    ("src/app.py", Language::Python),
    ("src/guest.c", Language::C),
    ("go.mod", Language::Go),
    ("Cargo.toml", Language::Rust),
];

impl Language {
    pub fn of(project: &Project) -> Result<Self> {
        const REMEDY: &str = "go to a guest's project, or start one with `sluice guest new`";
        let Some(&(_, language)) = MARKERS.iter().find(|(file, _)| project.path(file).exists()) else {
            bail!("this folder has none of {}: {REMEDY}", MARKERS.map(|(file, _)| file).join(", "));
        };
        // A build replaces bindings/, which in any other project is someone's work.
        ensure!(matches!(language, Self::Rust) || project.path(WORLD).exists(), "there is no {WORLD}: {REMEDY}");
        Ok(language)
    }

    /// Runs the toolchain, and returns the component.
    pub fn build(self, project: &Project) -> Result<Vec<u8>> {
        match self {
            Self::Rust => rust::build(project),
            Self::Js => javascript::build(project, javascript::JAVASCRIPT_ENTRY),
            Self::Ts => javascript::build(project, javascript::TYPESCRIPT_ENTRY),
            Self::Python => python::build(project),
            Self::Go => go::build(project),
            Self::C => c::build(project),
        }
    }
}
