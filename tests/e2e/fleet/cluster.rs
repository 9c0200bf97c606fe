//! Real NATS servers on loopback.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Process, claim_port};

pub const PERMISSIONS: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../packaging/nats/sluice.conf"));

pub fn password(user: &str) -> String {
    format!("secret-of-{user}-5d1c")
}

pub struct Cluster {
    pub nodes: Vec<Node>,
}

pub struct Node {
    pub address: SocketAddr,
    process: Process,
    folder: TempDir,
    _port_claims: [File; 2],
}

impl Cluster {
    pub fn start(size: usize) -> Self {
        Self::configured(size, PERMISSIONS)
    }

    pub fn configured(size: usize, settings: &str) -> Self {
        let peers: Vec<_> = (0..size).map(|_| claim_port()).collect();
        let routes: Vec<_> = peers.iter().map(|(address, _)| format!("nats://{address}")).collect();
        let start = |(peer, peer_claim)| {
            let ((address, claim), folder) = (claim_port(), TempDir::new().unwrap());
            let cluster = format!("cluster {{ name: test, listen: \"{peer}\", routes: {routes:?} }}");
            let cluster = if size > 1 { cluster } else { String::new() };
            fs::write(folder.path().join("nats.conf"), format!("listen: \"{address}\"\n{cluster}\n{settings}"))
                .unwrap();
            Node { address, process: run(&folder), folder, _port_claims: [claim, peer_claim] }
        };
        Self { nodes: peers.into_iter().map(start).collect() }
    }

    pub fn urls(&self) -> Vec<String> {
        self.nodes.iter().map(|node| format!("nats://{}", node.address)).collect()
    }
}

impl Node {
    pub fn kill(&mut self) {
        self.process.kill();
    }

    pub fn restart(&mut self) {
        self.kill();
        self.process = run(&self.folder);
    }
}

fn run(folder: &TempDir) -> Process {
    let passwords =
        ["hub", "alice", "bob"].map(|user| (format!("SLUICE_{}_PASSWORD", user.to_uppercase()), password(user)));
    let server =
        Process::piped(Command::new("nats-server").arg("-c").arg(folder.path().join("nats.conf")).envs(passwords));
    server.stderr.wait_for("Server is ready");
    server
}
