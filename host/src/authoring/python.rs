//! Python, through componentize-py in the project's own virtual environment.

use anyhow::Result;

use super::project::{BINDINGS, Project, Tool};
use super::world::{self, WIT};

const VENV: &str = ".venv";
const REQUIREMENTS: &str = "requirements.txt";

const PYTHON: Tool = Tool { program: "python3", remedy: "install Python 3.10 or later from https://www.python.org" };
const PIP: Tool = Tool { program: ".venv/bin/pip", remedy: "remove .venv, and build again" };
const COMPONENTIZE: Tool = Tool {
    program: ".venv/bin/componentize-py",
    remedy: "list componentize-py in requirements.txt, remove .venv, and build again",
};

pub fn build(project: &Project) -> Result<Vec<u8>> {
    project.install_packages(REQUIREMENTS, VENV, || {
        project.run(&PYTHON, &["-m", "venv", VENV])?;
        project.run(&PIP, &["install", "--disable-pip-version-check", "--requirement", REQUIREMENTS])
    })?;
    world::vendor_interface(project)?;
    project.clear_bindings()?;
    project.run(&COMPONENTIZE, &["--quiet", "--wit-path", WIT, "bindings", BINDINGS])?;
    project.compile(&COMPONENTIZE, |componentize| {
        componentize
            .args(["--quiet", "--wit-path", WIT, "componentize", "app", "--python-path", "src"])
            .env("VIRTUAL_ENV", project.path(VENV))
    })
}
