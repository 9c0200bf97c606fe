//! `sluice guest build`.

use anyhow::Result;

use super::subject::built_file;
use crate::authoring::{self, Language, Project};
use crate::changes::Changes;
use crate::cli::terminal::say;
use crate::home::{self, Home};
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    /// Also copy it into the home's guests/, where it runs at once
    #[arg(long)]
    install: bool,
    /// Build again whenever a source file changes
    #[arg(long)]
    watch: bool,
}

pub async fn run(home: &Home, args: &Args) -> Result<()> {
    let project = Project { folder: std::env::current_dir()? };
    let language = Language::of(&project)?;
    let build = || build(&project, language, args.install.then_some(home));
    if !args.watch {
        return build();
    }
    let mut changes = Changes::new(authoring::is_source)?;
    loop {
        // Before the build, so that an edit made during it counts.
        let watched = project.source_folders().iter().try_for_each(|folder| changes.watch(folder));
        for error in [watched, build()].into_iter().filter_map(Result::err) {
            text::warn(&format!("{error:#}"));
        }
        say!("Waiting for changes. Ctrl-C stops.");
        changes.next().await;
    }
}

fn build(project: &Project, language: Language, install_in: Option<&Home>) -> Result<()> {
    let built = built_file(&project.folder)?;
    let name = built.file_name().unwrap_or_default();
    let component = language.build(project)?;
    home::replace_file(&built, &component)?;
    say!("Built {} ({} kB).", name.display(), component.len().div_ceil(1000));
    if let Some(home) = install_in {
        let installed = home.guests().join(name);
        home::replace_file(&installed, &component)?;
        say!("Installed {}. Unless sluice.toml names it, it filters every source.", installed.display());
    }
    Ok(())
}
