//! What one NATS message holds. These forms never change, so that any two versions can exchange greetings.

use std::time::Duration;

use bytes::{Buf, Bytes};

/// Of a [`Frame::Data`], before its bytes.
pub const HEADER_BYTES: usize = 17;
/// The most that a frame holds. Small ones let heartbeats through on a slow line.
pub const FRAME_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    /// From a link, until it is answered.
    Open,
    /// From the hub: how long either side may be silent.
    Welcome(Duration),
    /// The next piece of the stream. With no bytes, it is a heartbeat and takes no number of its own.
    Data {
        /// How many pieces its sender has sent before it,
        number: u64,
        /// and how many it has received.
        received: u64,
        bytes: Bytes,
    },
    Close,
}

impl Frame {
    pub fn encode(&self) -> Bytes {
        match self {
            Self::Open => Bytes::from_static(b"O"),
            Self::Welcome(patience) => [&b"W"[..], &(patience.as_millis() as u64).to_be_bytes()].concat().into(),
            Self::Data { number, received, bytes } => {
                [&b"D"[..], &number.to_be_bytes(), &received.to_be_bytes(), bytes].concat().into()
            }
            Self::Close => Bytes::from_static(b"C"),
        }
    }

    /// Anything that is not a frame ends its connection, as `Close` does.
    pub fn decode(payload: Bytes) -> Self {
        Self::parse(payload).unwrap_or(Self::Close)
    }

    fn parse(mut bytes: Bytes) -> Option<Self> {
        match bytes.try_get_u8().ok()? {
            b'O' => Some(Self::Open),
            b'W' => Some(Self::Welcome(Duration::from_millis(bytes.try_get_u64().ok()?))),
            b'D' if bytes.len() < FRAME_BYTES => {
                Some(Self::Data { number: bytes.try_get_u64().ok()?, received: bytes.try_get_u64().ok()?, bytes })
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_read_whole_or_not_at_all() {
        let data = |length| Frame::Data { number: 1, received: 2, bytes: vec![7; length].into() };
        let room = FRAME_BYTES - HEADER_BYTES;
        for frame in [Frame::Open, Frame::Welcome(Duration::from_secs(3)), data(0), data(room), Frame::Close] {
            assert_eq!(Frame::decode(frame.encode()), frame);
        }
        assert_eq!(Frame::decode(data(room + 1).encode()), Frame::Close);
        assert!((0..HEADER_BYTES).all(|length| Frame::decode(data(0).encode().slice(..length)) == Frame::Close));
    }
}
