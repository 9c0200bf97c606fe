//! A link's side: it only ever connects outward.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use futures_util::StreamExt;
use tokio::time::{interval, timeout};

use super::frame::Frame;
use super::stream::Side;
use super::{Access, Bus};
use crate::wire::LinkEnd;

/// How long the hub, or the server, has to answer.
const PATIENCE: Duration = Duration::from_secs(8);
const KNOCK: Duration = Duration::from_millis(250);

/// Each try has a connection to NATS of its own: after a laptop's sleep, an old one only seems to be open.
pub async fn dial(access: &Access) -> Result<LinkEnd> {
    let Bus { client, refused } = access.connect().await?;
    let (user, prefix) = (&access.settings.user, &access.settings.prefix);
    let id = format!("{:016x}", getrandom::u64()?);
    let up = access.up(user, &id);
    let mut frames = client.subscribe(access.down(user, &id)).await?.map(|message| Frame::decode(message.payload));

    let answer = timeout(PATIENCE, async {
        let mut knock = interval(KNOCK);
        loop {
            tokio::select! {
                frame = frames.next() => return frame.context("the connection to NATS broke"),
                () = refused.cancelled() => return Err(access.refusal(&access.up(user, "*"), &access.down(user, "*"))),
                _ = knock.tick() => client.publish(up.clone(), Frame::Open.encode()).await?,
            }
        }
    });
    let no_hub = || format!("no hub answers over NATS, under the prefix {prefix}: run `sluice serve` on its machine");
    let Frame::Welcome(patience) = answer.await.map_err(|_| anyhow!(no_hub()))?? else {
        bail!("the hub turned this connection away: {user} may have too many sessions open");
    };
    let greeted = Side::new(client, up, patience).open(frames).await;
    greeted.context("the connection to the hub broke")?.map_err(|mismatch| anyhow!(mismatch))
}

/// Whether the server keeps this user from listening where the hub does.
pub async fn is_confined(access: &Access) -> Result<bool> {
    let Bus { client, refused } = access.connect().await?;
    let _subscription = client.subscribe(access.up("*", "*")).await?;
    Ok(timeout(PATIENCE, refused.cancelled()).await.is_ok())
}
