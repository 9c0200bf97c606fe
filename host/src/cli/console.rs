//! `sluice console`: a link that signs one browser in.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::time::{sleep, timeout};

use super::client::Client;
use super::terminal::say;
use crate::clock::MINUTE;
use crate::config::edit::{self, Editor};
use crate::config::{Auth, Config, SourceConfig};
use crate::console::{self, Key, LINK_LIFETIME, OPERATOR};
use crate::home::{self, Home};
use crate::message::name_of;
use crate::wire::status::Status;
use crate::{process, text};

const SOURCE: &str = "console";
const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };
/// For a running hub to notice the new source.
const PATIENCE: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub struct Args {
    /// Only print the link
    #[arg(long)]
    no_open: bool,
    /// First sign out every browser that is signed in
    #[arg(long)]
    reset: bool,
}

pub async fn run(home: &Home, args: &Args) -> Result<()> {
    let config = Config::load(home);
    if !config.config.is_some_and(|config| config.sources.values().any(SourceConfig::is_console)) {
        add_source(home)?;
    }
    let mut client = Client::connect_and_listen(home).await?;
    let status = timeout(PATIENCE, status_with_console(&mut client)).await;
    let status = status.ok().context("the hub has not taken up the console's source: see `sluice status`")??;
    ensure!(client.is_listening(&status), "the console has no port. {}", status.problems.join("\n"));

    let key = Key::read(home).filter(|_| !args.reset).map_or_else(|| Key::renew(home), Ok)?;
    let link = format!("http://{}{}#{}", on_loopback(status.listen)?, console::PATH, key.link_token()?);
    let stop = process::prepare()?;
    say!("{link}");
    text::warn(&format!("that link signs in one browser, within {} minutes", LINK_LIFETIME / MINUTE));
    if !args.no_open
        && let Err(error) = open(home, &link)
    {
        text::warn(&format!("{error:#}: open the link yourself"));
    }
    if status.hub.is_none() {
        text::warn("no hub was running, so this command runs one until you press Ctrl-C");
        stop.await;
    }
    client.close().await;
    Ok(())
}

fn add_source(home: &Home) -> Result<()> {
    let mut editor = Editor::open(home)?;
    let is_free = editor.result()?.sources.get(SOURCE).is_none_or(SourceConfig::is_console);
    ensure!(is_free, "[sources.{SOURCE}] is something else: rename it, or add another with auth = \"console\"");
    let table = editor.table("sources", SOURCE)?;
    edit::set(table, "auth", name_of(Auth::Console).into());
    for (list, item) in [("allow", OPERATOR), ("approvers", OPERATOR), ("filters", "redact")] {
        edit::add_to_list(table, list, item);
    }
    editor.save()?;
    text::warn(&format!("added [sources.{SOURCE}] to sluice.toml: whoever is signed in can chat and approve"));
    Ok(())
}

async fn status_with_console(client: &mut Client) -> Result<Status> {
    loop {
        let status = client.status(false).await?;
        if status.sources.iter().any(|source| source.auth == Some(name_of(Auth::Console))) {
            return Ok(status);
        }
        sleep(POLL).await;
    }
}

fn on_loopback(listen: SocketAddr) -> Result<SocketAddr> {
    let ip = match listen.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    ensure!(ip.is_loopback(), "the console is only served on loopback: set `listen` to 127.0.0.1 or 0.0.0.0");
    Ok(SocketAddr::new(ip, listen.port()))
}

/// By way of a private file, since every user of the machine can read a command line.
fn open(home: &Home, link: &str) -> Result<()> {
    let path = home.state().join("console.html");
    let page = format!(
        r#"<!doctype html><title>Sluice</title><meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="0; url={link}"><a href="{link}">Open the console</a>"#
    );
    home::replace_file(&path, page.as_bytes())?;
    let mut opener = tokio::process::Command::new(OPENER);
    // In a process group of its own, so that Ctrl-C here does not close the browser.
    opener.arg(path).process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    opener.spawn().map(drop).with_context(|| format!("cannot run {OPENER}"))
}
