//! The wire protocol as lines of JSON, over any stream of bytes.

use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use super::End;

/// Raised whenever an older link or hub would misread a message.
const PROTOCOL: u32 = 1;
const MESSAGES_PER_WRITE: usize = 256;

/// The first line from each side. Its form never changes.
#[derive(Deserialize, Serialize)]
struct Hello {
    protocol: u32,
    version: String,
}

impl Hello {
    fn ours() -> Self {
        Self { protocol: PROTOCOL, version: crate::VERSION.into() }
    }

    /// Says what to do if the other side cannot be understood.
    fn check(&self) -> Result<(), String> {
        if self.protocol == PROTOCOL {
            return Ok(());
        }
        Err(format!(
            "incompatible versions: this is Sluice {} (protocol {PROTOCOL}), and the other side is {} (protocol {}). \
             Restart every session, and `sluice serve`, on one version",
            crate::VERSION,
            crate::text::excerpt(&self.version, 64),
            self.protocol
        ))
    }
}

/// Exchanges greetings. The inner error is a mismatch of versions.
///
/// A line that is no message, or that has over `longest` bytes, ends the connection.
pub async fn open<Out, In>(
    read: impl AsyncRead + Send + Unpin + 'static,
    mut write: impl AsyncWrite + Send + Unpin + 'static,
    longest: u64,
) -> io::Result<Result<End<Out, In>, String>>
where
    Out: Serialize + Send + 'static,
    In: DeserializeOwned + Send + 'static,
{
    let mut lines = Lines { read: BufReader::new(read), longest };
    write_lines(&mut write, [Hello::ours()]).await?;
    Ok(lines.next::<Hello>().await?.check().map(|()| {
        let (near, far) = super::pair();
        tokio::spawn(lines.receive(far.tx));
        tokio::spawn(send(write, far.rx));
        near
    }))
}

struct Lines<R> {
    read: BufReader<R>,
    longest: u64,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    async fn next<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut line = Vec::new();
        (&mut self.read).take(self.longest).read_until(b'\n', &mut line).await?;
        Ok(serde_json::from_slice(line.strip_suffix(b"\n").ok_or(io::ErrorKind::UnexpectedEof)?)?)
    }

    async fn receive<T: DeserializeOwned>(mut self, tx: UnboundedSender<T>) -> Option<()> {
        loop {
            tx.send(self.next().await.ok()?).ok()?;
        }
    }
}

async fn send<T: Serialize>(mut write: impl AsyncWrite + Unpin, mut rx: UnboundedReceiver<T>) -> io::Result<()> {
    let mut messages = Vec::new();
    while rx.recv_many(&mut messages, MESSAGES_PER_WRITE).await > 0 {
        write_lines(&mut write, messages.drain(..)).await?;
    }
    Ok(())
}

async fn write_lines<T: Serialize>(
    write: &mut (impl AsyncWrite + Unpin),
    messages: impl IntoIterator<Item = T>,
) -> io::Result<()> {
    let mut lines = Vec::new();
    for message in messages {
        serde_json::to_writer(&mut lines, &message)?;
        lines.push(b'\n');
    }
    write.write_all(&lines).await
}
