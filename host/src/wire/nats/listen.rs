//! The hub's side: one subscription, sorted into connections.

use std::collections::HashMap;
use std::io;

use anyhow::{Context, Result};
use async_nats::{Message, Subscriber};
use futures_util::{StreamExt, stream};
use tokio::sync::mpsc;

use super::frame::Frame;
use super::stream::{Side, WINDOW};
use super::{Access, Bus};
use crate::config::Nats;
use crate::wire::HubEnd;

/// Each can hold a message's worth of the hub's memory.
const CONNECTIONS_PER_USER: usize = 64;
/// Room for a full window, and the heartbeats between. A link that sends more makes a gap in its own stream.
const QUEUED_FRAMES: usize = 8 * WINDOW as usize;

pub struct Listener<'a> {
    access: &'a Access,
    bus: Bus,
    messages: Subscriber,
    /// By user, then by id.
    connections: HashMap<String, HashMap<String, mpsc::Sender<Frame>>>,
}

/// A link that has been welcomed, and has yet to greet.
pub struct Caller {
    /// The server vouches for this.
    pub user: String,
    side: Side,
    frames: mpsc::Receiver<Frame>,
}

impl<'a> Listener<'a> {
    pub async fn connect(access: &'a Access) -> Result<Self> {
        let bus = access.connect().await?;
        let messages = bus.client.subscribe(access.up("*", "*")).await?;
        Ok(Self { access, bus, messages, connections: HashMap::new() })
    }

    /// Waits for the next link. The others hear nothing except while this runs.
    pub async fn accept(&mut self) -> Result<Caller> {
        loop {
            let message = self.bus.refused.run_until_cancelled(self.messages.next()).await;
            let refusal = || self.access.refusal(&self.access.down("*", "*"), &self.access.up("*", "*"));
            let message = message.ok_or_else(refusal)?.context("the connection to NATS broke")?;
            if let Some(caller) = self.sort(message).await {
                return Ok(caller);
            }
        }
    }

    async fn sort(&mut self, Message { subject, payload, .. }: Message) -> Option<Caller> {
        let mut tokens = subject.rsplit('.').map(|token| Nats::is_token(token).then_some(token));
        let (id, user, frame) = (tokens.next()??, tokens.next()??, Frame::decode(payload));
        let known = self.connections.get(user).and_then(|open| open.get(id));
        if let Some(connection) = known.filter(|connection| !connection.is_closed()) {
            let _ = connection.try_send(frame);
            return None;
        }
        let (client, down, patience) = (&self.bus.client, self.access.down(user, id), self.access.settings.patience());
        let open = self.connections.entry(user.into()).or_default();
        open.retain(|_, connection| !connection.is_closed());
        match frame {
            Frame::Open if open.len() < CONNECTIONS_PER_USER => {
                client.publish(down.clone(), Frame::Welcome(patience).encode()).await.ok()?;
                let (connection, frames) = mpsc::channel(QUEUED_FRAMES);
                open.insert(id.into(), connection);
                Some(Caller { user: user.into(), side: Side::new(client.clone(), down, patience), frames })
            }
            Frame::Close => None,
            // So a link of the last hub learns at its next heartbeat that it must connect anew.
            _ => client.publish(down, Frame::Close.encode()).await.ok().and(None),
        }
    }
}

impl Caller {
    /// The inner error is a mismatch of versions.
    pub async fn greet(self) -> io::Result<Result<HubEnd, String>> {
        let Self { side, mut frames, .. } = self;
        side.open(stream::poll_fn(move |context| frames.poll_recv(context))).await
    }
}
