//! The port.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::time::{Instant, sleep};

use super::connections::Connections;
use crate::hub::{Alarm, Hub};

/// The last hub's port may outlive its lock by a moment, so a taken port is at first only retried.
const HANDOVER: Duration = Duration::from_millis(300);
const QUICK_RETRY: Duration = Duration::from_millis(10);
const RETRY: Duration = Duration::from_millis(500);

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
    // Ended with the listener: a connection made to an open address must not outlive it, and
    // reach sources that trust whatever comes to a loopback one.
    let mut connections = Connections::default();
    loop {
        match listener.accept().await {
            Ok((stream, from)) => connections.add(hub.clone(), stream, from).await,
            Err(_) => sleep(QUICK_RETRY).await,
        }
    }
}
