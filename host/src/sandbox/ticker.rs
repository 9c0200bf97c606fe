//! Interrupts running guests every few milliseconds, and sleeps while none runs.

use std::future::poll_fn;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, Thread};
use std::time::Duration;

use super::engine;

/// How long a guest may keep a serving thread before other work gets a turn.
const TICK: Duration = Duration::from_millis(2);

static RUNNING_CALLS: AtomicUsize = AtomicUsize::new(0);
static TICKER: LazyLock<Thread> = LazyLock::new(|| {
    let ticker = thread::Builder::new().name("ticker".into()).spawn(tick);
    ticker.expect("no guest may run without the ticker").thread().clone()
});

/// Ticks only while `call` is being polled, not while it waits on a clock or the network.
pub fn during<T>(call: impl Future<Output = T>) -> impl Future<Output = T> {
    // Wasmtime's futures are large, and each caller in turn would copy them.
    let mut call = Box::pin(call);
    poll_fn(move |context| {
        RUNNING_CALLS.fetch_add(1, SeqCst);
        TICKER.unpark();
        let polled = call.as_mut().poll(context);
        RUNNING_CALLS.fetch_sub(1, SeqCst);
        polled
    })
}

fn tick() {
    loop {
        if RUNNING_CALLS.load(SeqCst) == 0 {
            thread::park();
        }
        thread::sleep(TICK);
        engine::interrupt_all();
    }
}
