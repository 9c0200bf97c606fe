//! `sluice completions` and `sluice schema`: Sluice, described to shells and editors.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use schemars::generate::SchemaSettings;

use super::Cli;
use super::terminal::print;
use crate::config::Config;

pub fn completions(shell: Shell) -> Result<()> {
    // The generators would also offer the commands that only Sluice itself runs.
    let all = Cli::command();
    let public = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut sluice = clap::Command::new("sluice").version(crate::VERSION).subcommands(public);
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut sluice, all.get_name(), &mut script);
    print(str::from_utf8(&script)?.trim_end());
    Ok(())
}

/// In draft 7, the latest that every TOML editor reads.
pub fn schema() -> Result<()> {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Config>();
    schema.insert("title".into(), "sluice.toml".into());
    print(&serde_json::to_string_pretty(&schema)?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unexplained(command: &clap::Command) -> Vec<String> {
        let name = command.get_name();
        let own = command.get_about().is_none().then(|| name.to_owned());
        let arguments = command.get_arguments().filter(|argument| argument.get_help().is_none());
        let below = command.get_subcommands().filter(|command| !command.is_hide_set()).flat_map(unexplained);
        arguments.map(|argument| format!("{name} {}", argument.get_id())).chain(own).chain(below).collect()
    }

    #[test]
    fn every_command_and_argument_has_help() {
        assert_eq!(unexplained(&Cli::command()), [""; 0]);
    }
}
