//! A webhook may send a build's jobs and not the build itself. Then the first job that fails speaks for it.

use std::collections::BTreeMap;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use sluice_guest::Result;

use crate::{Reading, Recent, trust};

/// A build is announced before its jobs, so after this much silence its kind has been turned off.
const SILENCE_SECONDS: u64 = 24 * 3600;
const JOBS_KEPT: usize = 32;
const FAILING: &str = "failing";

/// The kinds of event that report one build, from the least telling to the most.
#[derive(Clone, Copy, Default, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Witness {
    /// A job whose branch may be a fork's.
    #[default]
    UnplacedJob,
    Suite,
    Check,
    Job,
    Run,
}

impl Witness {
    /// Notes that the webhook sends this kind for `subject`. Returns whether it sends none that is better.
    pub fn testify(self, subject: &str) -> Result<bool> {
        let now = UNIX_EPOCH.elapsed()?.as_secs();
        Recent::<(Self, u64)>::load("witnesses")?.update(subject, |best| self.succeeds(best, now))
    }

    fn succeeds(self, (best, heard): &mut (Self, u64), now: u64) -> bool {
        if self >= *best || now.saturating_sub(*heard) > SILENCE_SECONDS {
            (*best, *heard) = (self, now);
        }
        self == *best
    }
}

/// For the result of a job or suite that is not news of its own.
pub fn told_elsewhere() -> Reading {
    Reading::Nothing("another event tells of this job's build, and once is enough".into())
}

/// The jobs that fail in one build, for events that do not say which attempt they are of.
#[derive(Default, Deserialize, Serialize)]
pub struct Failing {
    /// Each one's id, by its name. A job that is tried again gets a higher one.
    jobs: BTreeMap<String, u64>,
    attempts: u64,
}

impl Failing {
    /// Returns the number of the attempt, if this is the first failure in it.
    pub fn add(build: &str, job: &str, id: u64) -> Result<Option<u64>> {
        Recent::<Self>::load(FAILING)?.update(build, |Self { jobs, attempts }| {
            let job = trust::name(job, true);
            let is_first = jobs.is_empty() || jobs.get(&job).is_some_and(|known| id > *known);
            if is_first {
                jobs.clear();
                *attempts += 1;
            }
            if jobs.len() < JOBS_KEPT {
                jobs.entry(job).or_insert(id);
            }
            is_first.then_some(*attempts)
        })
    }

    /// Returns whether this job was the last that failed.
    pub fn remove(build: &str, job: &str) -> Result<bool> {
        let builds = Recent::<Self>::load(FAILING)?;
        if builds.get(build).is_none() {
            return Ok(false);
        }
        builds.update(build, |Self { jobs, .. }| jobs.remove(&trust::name(job, true)).is_some() && jobs.is_empty())
    }

    /// Whether jobs have spoken for the build, and these are all among them.
    pub fn covers(build: &str, mut ids: impl Iterator<Item = u64>) -> Result<bool> {
        let covers = |Self { jobs, .. }: &Self| !jobs.is_empty() && ids.all(|id| jobs.values().any(|job| *job == id));
        Ok(Recent::load(FAILING)?.get(build).is_some_and(covers))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_that_is_no_longer_sent_gives_way() {
        let mut best = (Witness::Run, 0);
        let speaks = [SILENCE_SECONDS, SILENCE_SECONDS + 1].map(|now| Witness::Job.succeeds(&mut best, now));
        assert_eq!(speaks, [false, true]);
    }

    #[test]
    fn each_attempt_is_told_once_and_is_mended_only_by_its_last_job() {
        let failures = [("a", 1), ("b", 2), ("a", 1), ("b", 4), ("a", 3), ("b", 2)];
        let attempts = failures.map(|(job, id)| Failing::add("build", job, id).unwrap());
        assert_eq!(attempts, [Some(1), None, None, Some(2), None, None]);
        assert_eq!(["c", "a", "b"].map(|job| Failing::remove("build", job).unwrap()), [false, false, true]);
    }
}
