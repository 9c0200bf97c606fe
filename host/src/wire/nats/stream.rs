//! A stream of bytes, made of messages that may be lost.
//!
//! Nothing is sent twice. A gap or a silence ends the stream, and the link resumes on a new one as it
//! does with a new hub.

use std::io;
use std::time::Duration;

use async_nats::{Client, Subject};
use futures_util::{Stream, StreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};

use super::frame::{FRAME_BYTES, Frame, HEADER_BYTES};
use crate::text;
use crate::wire::{End, lines};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// Pieces that may be on their way. The server drops a reader that falls far behind.
pub const WINDOW: u64 = 16;
/// The most that is put together as one message: the largest file or reply, in base64.
const MESSAGE_BYTES: u64 = 36 << 20;

/// One side of a connection.
pub struct Side {
    client: Client,
    subject: Subject,
    /// How long the other side may be silent.
    patience: Duration,
    sent: u64,
    /// Of those sent, how many the other side is known to have.
    arrived: u64,
    received: u64,
    /// Of those received, how many the other side has been told of.
    reported: u64,
}

impl Side {
    pub fn new(client: Client, subject: String, patience: Duration) -> Self {
        Self { client, subject: subject.into(), patience, sent: 0, arrived: 0, received: 0, reported: 0 }
    }

    /// Starts the stream, and exchanges greetings on it. The inner error is a mismatch of versions.
    pub async fn open<Out, In>(
        mut self,
        frames: impl Stream<Item = Frame> + Send + Unpin + 'static,
    ) -> io::Result<Result<End<Out, In>, String>>
    where
        Out: Serialize + Send + 'static,
        In: DeserializeOwned + Send + 'static,
    {
        let ((read, mut incoming), (write, mut outgoing)) = (duplex(FRAME_BYTES), duplex(FRAME_BYTES));
        tokio::spawn(async move {
            self.carry(frames, &mut incoming, &mut outgoing).await;
            // Before the pipes close, since the process may end as soon as they do.
            let _ = timeout(HEARTBEAT, self.close()).await;
        });
        lines::open(read, write, MESSAGE_BYTES).await
    }

    /// Returns when the stream ends, for whatever reason.
    async fn carry(
        &mut self,
        mut frames: impl Stream<Item = Frame> + Unpin,
        incoming: &mut DuplexStream,
        outgoing: &mut DuplexStream,
    ) -> Option<()> {
        let (mut heartbeat, mut heard) = (interval(HEARTBEAT), Instant::now());
        heartbeat.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut piece = vec![0; FRAME_BYTES];
        loop {
            let room = self.client.max_payload().min(FRAME_BYTES).saturating_sub(HEADER_BYTES);
            tokio::select! {
                frame = frames.next() => {
                    self.receive(frame?, incoming).await?;
                    heard = Instant::now();
                }
                read = outgoing.read(&mut piece[..room]), if self.sent - self.arrived < WINDOW => {
                    let length = read.ok().filter(|&length| length > 0)?;
                    self.send(&piece[..length]).await?;
                }
                _ = heartbeat.tick() => {
                    if heard.elapsed() > self.patience {
                        return None;
                    }
                    self.send(&[]).await?;
                }
            }
        }
    }

    async fn receive(&mut self, frame: Frame, incoming: &mut DuplexStream) -> Option<()> {
        match frame {
            Frame::Data { number, received, bytes } if number == self.received && received <= self.sent => {
                self.arrived = received;
                self.received += u64::from(!bytes.is_empty());
                incoming.write_all(&bytes).await.ok()?;
                if self.received - self.reported >= WINDOW / 4 {
                    self.send(&[]).await?;
                }
                Some(())
            }
            // It was sent again before the welcome arrived.
            Frame::Open => Some(()),
            Frame::Welcome(_) => {
                text::warn("two hubs answer over NATS: stop one, or give each its own `prefix`");
                None
            }
            Frame::Data { .. } | Frame::Close => None,
        }
    }

    async fn send(&mut self, bytes: &[u8]) -> Option<()> {
        let number = self.sent;
        self.sent += u64::from(!bytes.is_empty());
        self.reported = self.received;
        self.publish(Frame::Data { number, received: self.received, bytes: bytes.to_vec().into() }).await
    }

    async fn close(&self) -> Option<()> {
        self.publish(Frame::Close).await?;
        self.client.flush().await.ok()
    }

    async fn publish(&self, frame: Frame) -> Option<()> {
        self.client.publish(self.subject.clone(), frame.encode()).await.ok()
    }
}
