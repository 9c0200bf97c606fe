//! What a process that may run the hub asks of the system.

use std::io;

use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};

/// Each connection is a descriptor, and some systems start with only 256.
const DESCRIPTORS: u64 = 10_240;

/// Returns a future that ends when the process is asked to stop.
pub fn prepare() -> io::Result<impl Future<Output = ()>> {
    let limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < DESCRIPTORS) {
        let current = Some(limit.maximum.map_or(DESCRIPTORS, |maximum| maximum.min(DESCRIPTORS)));
        let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    }
    // Caught, a limit on file size is an error like a full disk, not the end of the process.
    drop(signal(SignalKind::from_raw(Signal::XFSZ.as_raw()))?);

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

/// A thread that panicked may be one that the hub cannot work without. Ending the process lets
/// another take over. Tasks are exempt: each serves one request.
pub fn end_on_panic(work: impl FnOnce()) {
    if std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err() {
        std::process::exit(101);
    }
}
