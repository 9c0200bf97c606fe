//! `sluice init`.

use std::net::SocketAddr;

use anyhow::Result;

use super::poster::Poster;
use super::registration::{AgentFiles, Registration, SERVER};
use super::terminal::{block, confirm, quoted, say};
use crate::config::{DEFAULT_LISTEN, Secret, Secrets};
use crate::dialect::Dialect;
use crate::home::{self, Home};

const TEMPLATE: &str = include_str!("sluice.template.toml");
const TOKEN: &str = "DEV_TOKEN";

#[derive(clap::Args)]
pub struct Args {
    /// The agent to register with
    #[arg(long, value_enum, default_value_t)]
    dialect: Dialect,
    /// The address for HTTP, in a new sluice.toml
    #[arg(long, value_name = "ADDRESS", default_value_t = DEFAULT_LISTEN)]
    listen: SocketAddr,
    /// Change the agent's config without asking
    #[arg(long, short)]
    yes: bool,
    /// Leave the agent's config alone
    #[arg(long, conflicts_with = "yes")]
    no_register: bool,
}

pub fn run(home: &Home, args: &Args) -> Result<()> {
    let made = make_home(home, args.listen)?;
    say!("{} {}", if made { "Created" } else { "Kept" }, home.config().display());

    let agent = AgentFiles::of(args.dialect)?;
    let agrees = |question: String| if args.yes || args.no_register { Ok(args.yes) } else { confirm(&question) };
    let servers = agent.servers.display();
    match agent.registered()? {
        Some(Registration::Server { file, .. }) => say!("Sluice is already registered in {}", file.display()),
        Some(Registration::Plugin { id }) => say!("The plugin {id} starts Sluice, so it needs no registration"),
        None if agrees(format!("Register Sluice in {servers}?"))? => {
            agent.register(home)?;
            say!("Registered Sluice in {servers}");
        }
        None => {
            say!("To register Sluice, run `sluice init --yes`, or add this to \"mcpServers\" in {servers}:");
            block(&format!("\"{SERVER}\": {}", agent.entry(home)?));
        }
    }

    let (missing, settings) = (agent.missing_permissions()?, agent.settings.display());
    if missing.is_empty() {
        say!("Its ack, inbox and reply tools are already allowed");
    } else if agrees(format!("Allow its ack, inbox and reply tools in {settings}, so that they raise no prompts?"))? {
        agent.allow(&missing)?;
        say!("Allowed its ack, inbox and reply tools in {settings}");
    } else {
        say!("So that its tools raise no prompts, add these to \"permissions.allow\" in {settings}:");
        block(&serde_json::to_string(&missing)?);
    }

    say!("\nStart the agent:");
    block(&agent.launch_command());
    if let Some(curl) = Poster::choose(home, None, None).ok().and_then(|poster| curl_line(home, &poster)) {
        say!("\nThen send it something, with `sluice send hello` or:");
        block(&curl);
    }
    Ok(())
}

/// Adds what is missing and changes nothing else. Returns whether sluice.toml is new.
pub fn make_home(home: &Home, listen: SocketAddr) -> Result<bool> {
    home.prepare()?;
    let existing = home::read_text(&home.config())?;
    if existing.as_ref().is_none_or(|text| text.contains(TOKEN)) && !Secrets::load(home).in_file(TOKEN) {
        Secrets::store(home, TOKEN, &Secret::generate()?)?;
    }
    if existing.is_none() {
        home::replace_file(&home.config(), TEMPLATE.replace("{listen}", &listen.to_string()).as_bytes())?;
    }
    Ok(existing.is_none())
}

/// Reads the token when it runs, so that the token is never printed or kept in a shell's history.
pub fn curl_line(home: &Home, poster: &Poster) -> Option<String> {
    let (name, file) = (poster.secret.as_ref()?, quoted(&home.secrets().to_string_lossy()));
    let token = format!("$(sed -n 's/^{name}=//p' {file} | tr -d '\\r')");
    Some(format!("curl {} -H \"Authorization: Bearer {token}\" -d 'build failed'", quoted(&poster.url())))
}
