//! The open connections, within limits that a flood of strangers cannot use against real senders.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::body::Body;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::timeout;

use crate::hub::Hub;

/// Each is a descriptor, and the store and the guests need some too. Any more wait to be accepted.
const CONNECTIONS: usize = 8192;
/// Connections that have shown no credentials yet. One more closes the oldest of them.
const STRANGERS: usize = 1024;
/// For a request's head to arrive, and for an idle connection to send the next.
const HEAD_TIME: Duration = Duration::from_secs(30);
const BUFFER_BYTES: usize = 128 * 1024;
/// How long a refused sender may go on sending, so that it reads the refusal instead of a reset.
const LINGER: Duration = Duration::from_secs(2);

/// The other end of one connection.
pub struct Peer {
    pub is_loopback: bool,
    is_known: AtomicBool,
}

impl Peer {
    pub fn has_authenticated(&self) {
        self.is_known.store(true, Relaxed);
    }
}

/// Dropping this closes them all.
#[derive(Default)]
pub struct Connections {
    tasks: JoinSet<()>,
    /// Oldest first. Some may have authenticated or closed since.
    strangers: VecDeque<(Arc<Peer>, AbortHandle)>,
}

impl Connections {
    /// Returns when there is room for another.
    pub async fn add(&mut self, hub: Arc<Hub>, stream: TcpStream, from: SocketAddr) {
        let peer = Arc::new(Peer { is_loopback: from.ip().to_canonical().is_loopback(), is_known: false.into() });
        self.strangers.push_back((peer.clone(), self.tasks.spawn(serve(hub, stream, peer))));
        if self.strangers.len() > STRANGERS {
            self.strangers.retain(|(peer, task)| !peer.is_known.load(Relaxed) && !task.is_finished());
            let excess = self.strangers.len().saturating_sub(STRANGERS);
            self.strangers.drain(..excess).for_each(|(_, task)| task.abort());
        }
        while self.tasks.try_join_next().is_some() {}
        if self.tasks.len() >= CONNECTIONS {
            self.tasks.join_next().await;
        }
    }
}

async fn serve(hub: Arc<Hub>, mut stream: TcpStream, peer: Arc<Peer>) {
    let _ = stream.set_nodelay(true);
    let (hub, peer) = (&hub, &*peer);
    let service = service_fn(|request: http::Request<_>| async move {
        Ok::<_, Infallible>(super::answer(hub, peer, request.map(Body::new)).await)
    });
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .max_buf_size(BUFFER_BYTES)
        .writev(false)
        .title_case_headers(true)
        .serve_connection(TokioIo::new(&mut stream), service)
        .await;
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
