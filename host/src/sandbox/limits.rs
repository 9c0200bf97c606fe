//! What one guest may take from the host. Time and memory are in its settings.

use std::time::Duration;

use wasmtime::{ResourceLimiter, Result, bail};

const MIB: usize = 1 << 20;

/// Bytes in a .wasm file. Bounds the work of compiling it.
pub const FILE_BYTES: usize = 64 * MIB;
/// Bytes that describe a compiled guest's parts. Loading expands them thirtyfold in the hub's heap, and
/// nested components let a tiny file have millions of parts. A Python guest has about half a MiB.
pub const METADATA_BYTES: usize = 4 * MIB;
/// Bytes of native stack, against endless recursion.
pub const STACK_BYTES: usize = MIB;
/// Calls of one guest at a time, which bounds the memory that it has under load.
pub const CONCURRENT_CALLS: usize = 8;
/// Instances of one guest, listeners included. Each reserves 4 GiB of addresses and two of Linux's 65,530 mappings.
pub const LIVE_INSTANCES: u32 = 128;
/// Guests whose instances fit in those together, counting both versions of one that is being replaced.
pub const GUESTS: usize = 200;
/// Core instances, memories and tables in one component: each has bookkeeping in the host.
pub const CORE_INSTANCES: u32 = 64;
pub const MEMORIES: u32 = 4;
pub const TABLES: u32 = 8;
/// Entries in one table, at 8 bytes of host memory each.
pub const TABLE_ELEMENTS: usize = 100_000;
/// Handles and WASI resources held at once. Each is host memory that no limiter sees.
pub const HANDLES: usize = 1024;
/// Random bytes in one request, which the host must allocate.
pub const RANDOM_BYTES: u64 = 1 << 20;
/// Bytes of log kept from one call.
pub const LOG_KEPT_BYTES: usize = 16 * 1024;
/// Bytes kept of what the host refused in one call. They are apart, so that printing cannot hide them.
pub const REMARKS_BYTES: usize = 4 * 1024;
/// Bytes that one call may print before it is stopped as a flood.
pub const LOG_WRITTEN_BYTES: usize = 4 * MIB;
/// Bytes kept of a reason or an error.
pub const REASON_BYTES: usize = 1024;
/// Wall-clock time for a call that uses the network, and for each step of that use.
pub const NETWORK_TIME: Duration = Duration::from_secs(30);
/// The longest time-out that one request may ask for, as a long poll does.
pub const LONGEST_REQUEST: Duration = Duration::from_secs(120);
/// A listener may use one part in this many of a core, and this much more at a stretch.
pub const LISTENER_SHARE: u32 = 4;
pub const LISTENER_BURST: Duration = Duration::from_secs(3);
/// Connections of one instance at a time. Each is a descriptor of the host's.
pub const CONNECTIONS: usize = 4;
/// Bytes in one HTTP body, and in all that one instance has the host hold.
pub const BODY_BYTES: usize = 26 * MIB;
pub const BODIES_BYTES: usize = 64 * MIB;
/// Bytes in a request's method, host, path, headers and each buffered piece of its body, and in a
/// response's head. The host keeps these for as many requests as a guest has handles.
pub const METHOD_BYTES: usize = 32;
pub const AUTHORITY_BYTES: usize = 260;
pub const PATH_BYTES: usize = 16 * 1024;
pub const HEADER_BYTES: usize = 16 * 1024;
pub const BODY_CHUNK_BYTES: usize = 8 * 1024;
pub const RESPONSE_HEAD_BYTES: usize = 64 * 1024;
/// Bytes in one WebSocket message.
pub const FRAME_BYTES: usize = 8 * MIB;
/// Bytes in a key of the guest's store.
pub const KEY_BYTES: usize = 1024;
/// An instance is not reused after an input this large, since its memory never shrinks.
pub const REUSABLE_INPUT_BYTES: usize = MIB;

/// Bytes that a guest may hand to the host at once, so that a short message cannot fill the disk.
pub fn output_bytes(input: usize) -> usize {
    (4 * MIB + 2 * input).min(32 * MIB)
}

/// Counts all of an instance's memories together.
pub struct Memory {
    pub used: usize,
    limit: usize,
}

impl Memory {
    pub fn new(limit_mb: u32) -> Self {
        Self { used: 0, limit: limit_mb as usize * MIB }
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        let wanted = (self.used - current).saturating_add(desired);
        if wanted > self.limit {
            bail!("it asked for more than its {} MiB of memory (`memory_mb`)", self.limit / MIB);
        }
        self.used = wanted;
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        if desired > TABLE_ELEMENTS {
            bail!("it asked for a table of more than {TABLE_ELEMENTS} entries");
        }
        Ok(true)
    }
}
