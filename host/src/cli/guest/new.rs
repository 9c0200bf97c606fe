//! `sluice guest new`.

use anyhow::Result;

use crate::authoring::{self, Language};
use crate::cli::terminal::say;

#[derive(clap::Args)]
pub struct Args {
    /// The name of the guest, and of its new folder
    name: String,
    /// The language to write it in
    #[arg(long, value_enum, default_value = "rust")]
    lang: Language,
}

pub fn run(Args { name, lang }: &Args) -> Result<()> {
    authoring::create(&std::env::current_dir()?, name, *lang)?;
    say!("Made {name}/, a filter that shortens long messages. Next:");
    say!("  cd {name} && sluice guest build");
    say!("  sluice guest test");
    Ok(())
}
