//! Whoever takes the home's lock runs the hub; everyone else connects to it.

use std::fs::{self, File, TryLockError};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tokio::net::{UnixListener, UnixStream};
use tokio::time::{Instant, sleep, timeout_at};

use super::Hub;
use crate::home::Home;
use crate::wire::{self, LinkEnd, socket};

/// Between tries, while one hub has ended and the next is not yet listening.
const PAUSE: Duration = Duration::from_millis(10);
/// A hub that holds the lock and says nothing for this long is stuck.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Joined {
    pub end: LinkEnd,
    /// Set if this process now runs the hub, which it does until it ends.
    pub hub: Option<Arc<Hub>>,
}

pub async fn join(home: &Home) -> Result<Joined> {
    home.prepare()?;
    let lock = File::create(home.lock()).with_context(|| format!("cannot open {}", home.lock().display()))?;
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        match lock.try_lock() {
            Ok(()) => return host(home, lock).await,
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error).context("cannot lock the home"),
        }
        if let Ok(stream) = UnixStream::connect(home.socket()?).await
            && let Ok(Ok(greeted)) = timeout_at(deadline, socket::open(stream)).await
        {
            return Ok(Joined { end: greeted.map_err(|mismatch| anyhow!(mismatch))?, hub: None });
        }
        sleep(PAUSE).await;
    }
    bail!("the process that holds {} does not answer: resume or end it", home.lock().display())
}

async fn host(home: &Home, lock: File) -> Result<Joined> {
    let path = home.socket()?;
    // The lock shows that whoever made the old one is gone.
    let _ = fs::remove_file(&path);
    let listener = UnixListener::bind(&path).with_context(|| format!("cannot listen on {}", path.display()))?;
    let home = home.clone();
    let hub = tokio::task::spawn_blocking(move || Hub::start(&home)).await??;
    // Only the end of the process may release it: the ledger's thread writes until then.
    std::mem::forget(lock);

    tokio::spawn(accept(hub.clone(), listener));
    let (end, hubs_end) = wire::pair();
    tokio::spawn(hub.clone().serve(hubs_end));
    Ok(Joined { end, hub: Some(hub) })
}

async fn accept(hub: Arc<Hub>, listener: UnixListener) {
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(PAUSE).await;
            continue;
        };
        let hub = hub.clone();
        tokio::spawn(async move {
            match socket::open(stream).await {
                Ok(Ok(end)) => hub.serve(end).await,
                Ok(Err(mismatch)) => hub.report(&mismatch),
                Err(_) => {}
            }
        });
    }
}
