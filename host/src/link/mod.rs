//! `sluice mcp`: one agent's session. No other module writes to the agent.

mod files;
mod git;
mod output;
pub mod remote;
mod server;
mod transport;
mod uplink;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use rmcp::ServiceExt;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::files::FileRule;
use self::output::Output;
use self::server::Server;
use self::transport::Stdio;
use self::uplink::Uplink;
use crate::config::Config;
use crate::dialect::Dialect;
use crate::home::Home;
use crate::process;
use crate::wire::SessionInfo;

/// After stdin ends, how long requests that were already read have to be answered.
const DRAIN: Duration = Duration::from_millis(150);
/// How long the last lines have to be written.
const FLUSH: Duration = Duration::from_millis(30);

pub struct Options {
    pub name: Option<String>,
    pub topics: Vec<String>,
    pub pool: bool,
    pub dialect: Dialect,
}

/// Returns when the client has gone, or has asked it to stop.
pub async fn run(home: Home, options: Options) -> Result<()> {
    let stop_signal = process::prepare()?;
    let (commands, command_queue) = mpsc::unbounded_channel();
    let output = Output::start(options.dialect, commands.clone())?;
    let (guest_tools, stdin_ended) = (watch::Sender::default(), CancellationToken::new());
    let dialect = options.dialect;
    let (project, info) = describe_session(options)?;
    let files = FileRule { project: project.clone(), home: home.clone() };
    let loaded = Config::load(&home);
    let is_remote = loaded.is_remote(&home);
    let server = Server::new(dialect, loaded.config, is_remote, files, commands, guest_tools.subscribe());
    let transport = Stdio::new(output.clone(), stdin_ended.clone());

    let (stop, stopping) = oneshot::channel();
    let uplink = Uplink::new(home, is_remote, info, output.clone(), guest_tools, command_queue);
    let uplink = tokio::spawn(uplink.run(project, stopping));

    tokio::select! {
        () = async {
            if let Ok(running) = server.serve(transport).await {
                let _ = running.waiting().await;
            }
        } => {}
        () = async {
            stdin_ended.cancelled().await;
            tokio::time::sleep(DRAIN).await;
        } => {}
        () = output.closed() => {}
        () = stop_signal => {}
    }
    let _ = timeout(FLUSH, output.flush()).await;
    let _ = stop.send(());
    Ok(uplink.await?)
}

fn describe_session(options: Options) -> Result<(PathBuf, SessionInfo)> {
    let named = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|dir| !dir.is_empty());
    let project = named.map_or_else(std::env::current_dir, |dir| Ok(dir.into()))?;
    let folder = || project.file_name().map_or("session".into(), |name| name.to_string_lossy().into_owned());
    let name = options.name.filter(|name| !name.is_empty()).unwrap_or_else(folder);
    let topics = options.topics.iter().map(|topic| topic.trim()).filter(|topic| !topic.is_empty());
    let info = SessionInfo {
        topics: topics.chain([name.as_str()]).map(String::from).collect(),
        name,
        project: project.display().to_string(),
        pool: options.pool,
        ..SessionInfo::of_this_process()?
    };
    Ok((project, info))
}
