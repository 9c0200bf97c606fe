//! Reaching a hub that is on another machine.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::time::{Instant, sleep};

use crate::config::{Config, Loaded, NatsRole};
use crate::home::Home;
use crate::hub::chat::Files;
use crate::wire::nats::{self, Access};
use crate::wire::{LinkEnd, Upload};

/// How long a break may last before the agent is told, and its calls fail.
const BRIEF_BREAK: Duration = Duration::from_secs(20);
/// Between tries, in milliseconds. It varies, so that a fleet does not come back all at once.
const PAUSE: std::ops::Range<u64> = 100..400;

/// Reads the files anew each time, so that a corrected setting or secret needs no restart.
pub fn access(home: &Home) -> Result<Access> {
    let Loaded { config, problem } = Config::load(home);
    let no_longer = || problem.unwrap_or_else(|| "this home's hub is no longer elsewhere: restart the session".into());
    let link = config.as_ref().and_then(|config| Some((config, config.nats_as(NatsRole::Link)?)));
    let (config, settings) = link.with_context(no_longer)?;
    home.prepare()?;
    config.remember(home)?;
    Access::load(home, settings)
}

pub async fn connect(home: &Home) -> Result<LinkEnd> {
    // Boxed, so that a link without NATS does not carry its state.
    Box::pin(nats::dial(&access(home)?)).await
}

pub(super) async fn reconnect(home: &Home) -> Result<LinkEnd> {
    let deadline = Instant::now() + BRIEF_BREAK;
    loop {
        sleep(Duration::from_millis(fastrand::u64(PAUSE))).await;
        let connected = connect(home).await;
        if connected.is_ok() || Instant::now() >= deadline {
            return connected;
        }
    }
}

/// Keeps a copy of an attachment where the hub will say that it is.
pub(super) async fn keep(home: &Home, Upload { name, base64 }: Upload) -> Result<()> {
    let path = home.files().join(Path::new(&name).file_name().context("it has no name")?);
    Files::new(home.files()).keep(path, BASE64_STANDARD.decode(base64)?).await
}
