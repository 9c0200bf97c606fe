//! A guest's stdout and stderr, and the host's remarks on what it refused.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::io::AsyncWrite;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamError, StreamResult};

use super::limits::{LOG_KEPT_BYTES, LOG_WRITTEN_BYTES, REASON_BYTES, REMARKS_BYTES};
use crate::text;

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Buffer>>);

#[derive(Default)]
struct Buffer {
    kept: Vec<u8>,
    written: usize,
    remarks: String,
}

impl Log {
    /// Returns how much has been written since the log was last taken.
    fn append(&self, bytes: &[u8]) -> usize {
        let mut buffer = self.0.lock();
        let room = LOG_KEPT_BYTES - buffer.kept.len();
        buffer.kept.extend(&bytes[..bytes.len().min(room)]);
        buffer.written += bytes.len();
        buffer.written
    }

    pub fn remark(&self, remark: &str) {
        let line = format!("[sluice] {}\n", text::cut(remark, REASON_BYTES));
        let remarks = &mut self.0.lock().remarks;
        if remarks.len() < REMARKS_BYTES && !remarks.contains(&line) {
            remarks.push_str(&line);
        }
    }

    /// The remarks, then what the guest printed.
    pub fn take(&self) -> String {
        let Buffer { kept, written, remarks } = std::mem::take(&mut *self.0.lock());
        // Each byte that is not UTF-8 becomes three.
        let text = remarks + text::cut(&String::from_utf8_lossy(&kept), LOG_KEPT_BYTES);
        if written > kept.len() { format!("{text}\n[cut: {written} bytes in all]") } else { text }
    }
}

impl IsTerminal for Log {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Log {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 uses this, and it is not linked.
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl OutputStream for Log {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        if self.append(&bytes) > LOG_WRITTEN_BYTES {
            return Err(StreamError::trap(&format!("it flooded its log with over {} MiB", LOG_WRITTEN_BYTES >> 20)));
        }
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(LOG_KEPT_BYTES)
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Log {
    async fn ready(&mut self) {}
}
