//! Reading an HTTP body into memory that is accounted for.

use std::pin::pin;
use std::sync::Arc;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Body;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// Bytes of bodies that may be in memory at once.
#[derive(Clone)]
pub struct Allowance {
    bytes: Arc<Semaphore>,
    /// What a body counts for before its first byte, which limits how many there can be.
    overhead: u32,
}

pub enum Refused {
    TooLarge,
    NoRoom,
    BrokeOff,
}

/// A body, which counts against the allowance until this is dropped.
pub struct Counted {
    pub bytes: Vec<u8>,
    share: OwnedSemaphorePermit,
}

impl AsRef<[u8]> for Counted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Allowance {
    pub fn new(bytes: usize, overhead: u32) -> Self {
        Self { bytes: Arc::new(Semaphore::new(bytes)), overhead }
    }

    pub async fn read(&self, body: impl Body<Data = Bytes>, limit: usize) -> Result<Counted, Refused> {
        let take = |bytes| self.bytes.clone().try_acquire_many_owned(bytes).map_err(|_| Refused::NoRoom);
        if body.size_hint().lower() > limit as u64 {
            return Err(Refused::TooLarge);
        }
        let (mut body, mut counted) = (pin!(body), Counted { bytes: Vec::new(), share: take(self.overhead)? });
        while let Some(frame) = body.frame().await {
            let Ok(data) = frame.map_err(|_| Refused::BrokeOff)?.into_data() else { continue };
            if counted.bytes.len() + data.len() > limit {
                return Err(Refused::TooLarge);
            }
            counted.share.merge(take(data.len() as u32)?);
            counted.bytes.extend_from_slice(&data);
        }
        Ok(counted)
    }
}
