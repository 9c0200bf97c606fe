//! Carries the wire protocol over a local socket, as lines of JSON.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use super::End;

/// Raised whenever an older link or hub would misread a message.
const PROTOCOL: u32 = 1;
const MESSAGES_PER_WRITE: usize = 256;

/// The first line from each side. Its form never changes.
#[derive(Deserialize, Serialize)]
pub struct Hello {
    protocol: u32,
    version: String,
}

impl Hello {
    pub fn ours() -> Self {
        Self { protocol: PROTOCOL, version: crate::VERSION.into() }
    }

    /// Says what to do if the other side cannot be understood.
    pub fn check(&self) -> Result<(), String> {
        if self.protocol == PROTOCOL {
            return Ok(());
        }
        Err(format!(
            "incompatible versions: this is Sluice {} (protocol {PROTOCOL}), and the other side is {} (protocol {}). \
             Restart every session, and `sluice serve`, on one version",
            crate::VERSION,
            self.version,
            self.protocol
        ))
    }
}

/// Exchanges greetings. The inner error is a mismatch of versions.
pub async fn open<Out, In>(stream: UnixStream) -> io::Result<Result<End<Out, In>, String>>
where
    Out: Serialize + Send + 'static,
    In: DeserializeOwned + Send + 'static,
{
    let (read, mut write) = stream.into_split();
    let mut lines = BufReader::new(read).lines();
    write_lines(&mut write, [Hello::ours()]).await?;
    let greeting = lines.next_line().await?.ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(serde_json::from_str::<Hello>(&greeting)?.check().map(|()| {
        let (near, far) = super::pair();
        tokio::spawn(receive(lines, far.tx));
        tokio::spawn(send(write, far.rx));
        near
    }))
}

async fn receive<T: DeserializeOwned>(
    mut lines: Lines<BufReader<OwnedReadHalf>>,
    tx: UnboundedSender<T>,
) -> Option<()> {
    loop {
        let line = lines.next_line().await.ok()??;
        tx.send(serde_json::from_str(&line).ok()?).ok()?;
    }
}

async fn send<T: Serialize>(mut write: OwnedWriteHalf, mut rx: UnboundedReceiver<T>) -> io::Result<()> {
    let mut messages = Vec::new();
    while rx.recv_many(&mut messages, MESSAGES_PER_WRITE).await > 0 {
        write_lines(&mut write, messages.drain(..)).await?;
    }
    Ok(())
}

async fn write_lines<T: Serialize>(
    write: &mut OwnedWriteHalf,
    messages: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let mut lines = Vec::new();
    for message in messages {
        serde_json::to_writer(&mut lines, &message)?;
        lines.push(b'\n');
    }
    write.write_all(&lines).await
}
