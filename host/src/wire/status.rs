//! The hub's account of itself, as `sluice status --json` prints it.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Deserialize, Serialize)]
pub struct Status {
    /// `None` if the command had to run the hub itself.
    pub hub: Option<HubStatus>,
    pub listen: SocketAddr,
    pub problems: Vec<String>,
    pub sessions: Vec<SessionStatus>,
    pub sources: Vec<SourceStatus>,
    pub guests: Vec<GuestStatus>,
    pub queue: QueueStatus,
    pub held: Vec<HeldStatus>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct HubStatus {
    pub pid: u32,
    pub version: String,
    pub listening: bool,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct SessionStatus {
    pub name: String,
    pub project: String,
    /// The NATS user of a session on another machine.
    pub user: Option<String>,
    pub pool: bool,
    pub pid: u32,
    pub topics: Vec<String>,
    pub confirmed: bool,
    pub stalled: bool,
    pub offered: usize,
    pub waiting: usize,
    /// Of those waiting, how many are beyond its budget.
    pub over_budget: usize,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct SourceStatus {
    pub name: String,
    pub path: Option<String>,
    pub auth: Option<String>,
    pub adapter: Option<String>,
    /// What its listener last said of itself.
    pub state: Option<String>,
    pub filters: Vec<String>,
    pub problem: Option<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct GuestStatus {
    pub name: String,
    pub state: GuestState,
    /// Of the version that is running.
    pub digest: Option<String>,
    pub problem: Option<String>,
    pub roles: Vec<String>,
    /// What it exports but may not use, each with the line that would allow it.
    pub ignored: Vec<String>,
    pub calls: u64,
    pub failures: u64,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GuestState {
    Ready,
    Compiling,
    Failed,
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct QueueStatus {
    pub waiting: usize,
    pub offered: usize,
    pub held: usize,
    pub expired: usize,
    /// Waiting because no session subscribes.
    pub unmatched: Vec<TopicCount>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct TopicCount {
    pub topic: String,
    pub count: usize,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct HeldStatus {
    pub guest: String,
    pub reason: String,
    pub count: usize,
}
