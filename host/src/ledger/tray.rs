//! Hands jobs to the ledger's thread in groups.
//!
//! Woken for each job, that thread would interrupt the one that is serving, and sync a few messages at a time.

use std::sync::{Arc, mpsc};

use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::batch::Job;

/// A group this large does not wait for more, so that the disk works while the next one is served.
const GROUP: usize = 24;

pub struct Tray {
    jobs: Mutex<Vec<Job>>,
    groups: mpsc::Sender<Vec<Job>>,
    runtime: Handle,
}

impl Tray {
    pub fn new(groups: mpsc::Sender<Vec<Job>>) -> Arc<Self> {
        Arc::new(Self { jobs: Mutex::default(), groups, runtime: Handle::current() })
    }

    /// The job leaves once the other tasks that are ready have had their turn.
    pub fn add(self: &Arc<Self>, job: Job) {
        let mut jobs = self.jobs.lock();
        jobs.push(job);
        if jobs.len() == GROUP {
            self.hand_over(&mut jobs);
        } else if jobs.len() == 1 {
            let tray = self.clone();
            self.runtime.spawn(async move {
                tokio::task::yield_now().await;
                tray.hand_over(&mut tray.jobs.lock());
            });
        }
    }

    /// Under the lock, so that groups keep their order.
    fn hand_over(&self, jobs: &mut Vec<Job>) {
        if !jobs.is_empty() {
            let _ = self.groups.send(std::mem::take(jobs));
        }
    }
}
