//! Carries the wire protocol over a local socket.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::net::UnixStream;

use super::{End, lines};

/// Exchanges greetings. The inner error is a mismatch of versions.
pub async fn open<Out, In>(stream: UnixStream) -> io::Result<Result<End<Out, In>, String>>
where
    Out: Serialize + Send + 'static,
    In: DeserializeOwned + Send + 'static,
{
    let (read, write) = stream.into_split();
    // Only the home's owner can reach the socket, so its lines need no limit.
    lines::open(read, write, u64::MAX).await
}
