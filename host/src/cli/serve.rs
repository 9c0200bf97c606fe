//! `sluice serve`: the hub, with no session.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::config::Config;
use crate::home::Home;
use crate::hub::{Hub, election};
use crate::{process, text};

pub async fn run(home: &Home) -> Result<()> {
    let mut stop = std::pin::pin!(process::prepare()?);
    let loaded = Config::load(home);
    let config = loaded.config.with_context(|| loaded.problem.unwrap_or_default())?;
    let hub = tokio::select! {
        hub = become_hub(home) => hub?,
        () = &mut stop => return Ok(()),
    };
    text::warn(&format!("running the hub for {}, on {}", home.root().display(), config.listen));
    hub.start_listeners(Duration::ZERO);
    stop.await;
    hub.shut_down().await;
    Ok(())
}

async fn become_hub(home: &Home) -> Result<Arc<Hub>> {
    loop {
        let mut joined = election::join(home).await?;
        if let Some(hub) = joined.hub {
            return Ok(hub);
        }
        text::warn("another process runs the hub; this one takes over when that ends");
        while joined.end.rx.recv().await.is_some() {}
    }
}
