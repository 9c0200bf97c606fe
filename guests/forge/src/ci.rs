//! The results of builds.

use serde::{Deserialize, Serialize};
use sluice_guest::Result;

use crate::{News, Reading, Recent, trust};

const JOBS_SHOWN: usize = 4;
/// Of a matrix. More would not fit the store, and would tell the agent nothing.
const JOBS_KEPT: usize = 16;

/// The failed jobs of one run.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Failures {
    /// Each job's name, and what failed in it.
    jobs: Vec<(String, String)>,
    has_more: bool,
}

impl Failures {
    pub fn add(&mut self, job: &str, cause: &str) {
        let entry = (trust::name(job, true), trust::name(cause, true));
        if let Err(position) = self.jobs.binary_search(&entry) {
            self.jobs.insert(position, entry);
            self.has_more |= self.jobs.len() > JOBS_KEPT;
            self.jobs.truncate(JOBS_KEPT);
        }
    }

    /// Adds a line for each cause, which `intro` introduces. A fork's author can choose every name.
    pub fn describe(&self, news: News, intro: &str, is_trusted: bool) -> News {
        let mut jobs: Vec<_> = self.jobs.iter().collect();
        jobs.sort_by_key(|(_, cause)| cause);
        let mut groups = jobs.chunk_by(|a, b| a.1 == b.1);
        let news = groups.by_ref().take(JOBS_SHOWN).fold(news, |news, group| {
            let (job, cause) = group[0];
            let others = if group.len() > 1 { format!(" and {} more", group.len() - 1) } else { String::new() };
            let cause =
                if cause.is_empty() { cause.clone() } else { [intro, &trust::name(cause, is_trusted)].concat() };
            news.line(&format!("Job {}{others} failed{cause}", trust::name(job, is_trusted)))
        });
        if self.has_more || groups.next().is_some() { news.line("More jobs failed.") } else { news }
    }
}

/// Runs end out of order. Records this result under `key`, unless that of a later run is known.
pub fn superseded(key: &str, run: u64, attempt: u64) -> Result<Option<Reading>> {
    let latest = Recent::<(u64, u64)>::load("latest")?.update(key, |latest| {
        *latest = (run, attempt).max(*latest);
        *latest
    })?;
    Ok((latest > (run, attempt)).then(|| Reading::Nothing("a later run on this branch has already ended".into())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Place;

    fn lines(jobs: impl Iterator<Item = (String, String)>) -> String {
        let mut failures = Failures::default();
        jobs.for_each(|(job, step)| failures.add(&job, &step));
        failures.describe(News::of_source("run", "", Place::default(), "CI"), " at ", true).message.content
    }

    #[test]
    fn a_matrix_that_fails_in_one_step_is_one_line_however_often_it_is_heard_of() {
        let twice = (0..24).map(|n| (format!("test {}", n % 12), "Build".into()));
        assert_eq!(lines(twice), "CI\nJob test 0 and 11 more failed at Build");
    }

    #[test]
    fn many_causes_are_cut_short() {
        let text = lines((0..300).map(|n| (format!("job {n}"), format!("step {n}"))));
        assert_eq!((text.lines().count(), text.lines().last()), (JOBS_SHOWN + 2, Some("More jobs failed.")));
    }
}
