//! The port and its connections.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, sleep, timeout};

use crate::hub::{Alarm, Hub};

/// The last hub's port may outlive its lock by a moment, so a taken port is at first only retried.
const HANDOVER: Duration = Duration::from_millis(300);
const QUICK_RETRY: Duration = Duration::from_millis(10);
const RETRY: Duration = Duration::from_millis(500);
/// For a request's head to arrive, and for an idle connection to send the next.
const HEAD_TIME: Duration = Duration::from_secs(30);
const BUFFER_BYTES: usize = 128 * 1024;
/// How long a refused sender may go on sending, so that it reads the refusal instead of a reset.
const LINGER: Duration = Duration::from_secs(2);

/// Serves the address in sluice.toml, whatever it becomes.
pub async fn listen(hub: Arc<Hub>) {
    let mut setup = hub.setup.subscribe();
    loop {
        let address = setup.borrow().config.as_ref().map(|config| config.listen);
        let serve = async {
            match address {
                Some(address) => accept(&hub, bind(&hub, address).await).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = serve => {}
            _ = setup.wait_for(|setup| setup.config.as_ref().map(|config| config.listen) != address) => {}
        }
        hub.listening.send_replace(false);
    }
}

async fn bind(hub: &Hub, address: SocketAddr) -> TcpListener {
    let began = Instant::now();
    loop {
        match TcpListener::bind(address).await {
            Ok(listener) => {
                hub.listening.send_replace(true);
                if hub.set_alarm(Alarm::Port, None) {
                    hub.report(&format!("now listening on {address}"));
                }
                return listener;
            }
            Err(_) if began.elapsed() < HANDOVER => sleep(QUICK_RETRY).await,
            Err(error) => {
                let problem = format!(
                    "cannot listen on {address}: {error}. Stop whatever has that port, or change `listen` in sluice.toml. \
                     Sluice keeps trying."
                );
                if hub.set_alarm(Alarm::Port, Some(problem.clone())) {
                    hub.report(&problem);
                }
                sleep(RETRY).await;
            }
        }
    }
}

async fn accept(hub: &Arc<Hub>, listener: TcpListener) {
    let router = super::router(hub.clone());
    // Ended with the listener: a connection made to an open address must not outlive it, and
    // reach sources that trust whatever comes to a loopback one.
    let mut connections = tokio::task::JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(connections.spawn(serve(stream, router.clone()))),
            Err(_) => sleep(QUICK_RETRY).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

async fn serve(mut stream: TcpStream, router: Router) {
    let _ = stream.set_nodelay(true);
    let _ = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEAD_TIME)
        .max_buf_size(BUFFER_BYTES)
        .title_case_headers(true)
        .serve_connection(TokioIo::new(&mut stream), TowerToHyperService::new(router))
        .await;
    let _ = stream.shutdown().await;
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
