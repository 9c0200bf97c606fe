//! When a call must end, by the wall clock: a guest that waits in a host call is never interrupted.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use tokio::sync::watch;
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, sleep_until};

use super::limits::{LISTENER_BURST, LISTENER_SHARE, NETWORK_TIME};

#[derive(Clone)]
pub struct Deadline(watch::Sender<Clock>);

#[derive(Clone, Copy)]
struct Clock {
    began: Instant,
    allowed: Duration,
    /// How much more it may get back for giving way. Without a limit, calls that loop would keep their senders waiting.
    spare: Duration,
    /// Waiting for its turn, which is not the guest's doing.
    paused: bool,
}

impl Default for Deadline {
    fn default() -> Self {
        Self(watch::Sender::new(Clock {
            began: Instant::now(),
            allowed: Duration::ZERO,
            spare: Duration::ZERO,
            paused: false,
        }))
    }
}

impl Deadline {
    pub async fn enforce<T>(&self, allowed: Duration, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.0.send_replace(Clock { began: Instant::now(), allowed, spare: allowed, paused: false });
        tokio::select! {
            biased;
            result = work => result,
            // A guest can use up the task's budget, and then no timer would fire.
            allowed = unconstrained(self.passed()) => bail!("it timed out after {} ms (`timeout_ms`)", allowed.as_millis()),
        }
    }

    pub fn allow_network(&self) {
        self.0.send_modify(|clock| clock.allowed = clock.allowed.max(NETWORK_TIME));
    }

    /// The time that `wait` takes does not count.
    pub async fn paused<T>(&self, wait: impl Future<Output = T>) -> T {
        let since = Instant::now();
        self.0.send_modify(|clock| clock.paused = true);
        let result = wait.await;
        self.0.send_modify(|clock| (clock.began, clock.paused) = (clock.began + since.elapsed(), false));
        result
    }

    /// Lets other tasks have a turn, which does not count either while the spare time lasts.
    pub async fn give_way(self) {
        let since = Instant::now();
        // Tokio's own yield also lets it poll for I/O, which a plain wake-up would put off.
        tokio::task::yield_now().await;
        self.0.send_modify(|clock| {
            let refund = since.elapsed().min(clock.spare);
            (clock.began, clock.spare) = (clock.began + refund, clock.spare - refund);
        });
    }

    async fn passed(&self) -> Duration {
        let mut changes = self.0.subscribe();
        loop {
            let clock = *changes.borrow_and_update();
            tokio::select! {
                biased;
                _ = changes.changed() => {}
                () = sleep_until(clock.began + clock.allowed), if !clock.paused => return clock.allowed,
            }
        }
    }
}

/// For a listener, which has no deadline: stops it if it computes instead of waiting.
pub async fn limit_duty<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let (mut work, mut debt, mut last) = (pin!(work), Duration::ZERO, Instant::now());
    poll_fn(|context| {
        let began = Instant::now();
        let polled = work.as_mut().poll(context);
        let now = Instant::now();
        debt = debt.saturating_sub((now - last) / LISTENER_SHARE) + (now - began);
        last = now;
        if debt > LISTENER_BURST { Poll::Ready(Err(anyhow!("it computes without waiting"))) } else { polled }
    })
    .await
}
