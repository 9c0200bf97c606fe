//! Interrupts running guests every few milliseconds, and sleeps while none runs.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

/// How long a guest may keep a serving thread before other work gets a turn.
const TICK: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub struct Ticker {
    running: Arc<AtomicUsize>,
    thread: Thread,
}

impl Ticker {
    pub fn start(engine: &Engine) -> std::io::Result<Self> {
        let running = Arc::new(AtomicUsize::new(0));
        let (engine, count) = (engine.clone(), running.clone());
        let thread = thread::Builder::new().name("ticker".into()).spawn(move || {
            loop {
                if count.load(SeqCst) == 0 {
                    thread::park();
                }
                thread::sleep(TICK);
                engine.increment_epoch();
            }
        })?;
        Ok(Self { running, thread: thread.thread().clone() })
    }

    /// Ticks only while `call` is being polled, not while it waits on a clock or the network.
    pub async fn during<T>(&self, call: impl Future<Output = T>) -> T {
        let mut call = pin!(call);
        poll_fn(|context| {
            self.running.fetch_add(1, SeqCst);
            self.thread.unpark();
            let polled = call.as_mut().poll(context);
            self.running.fetch_sub(1, SeqCst);
            polled
        })
        .await
    }
}
