//! GitHub Actions. One attempt at a run is one message, however many of its jobs fail.
//!
//! Only a run says whose branch it is on, and only a job says which step failed. So the failures of
//! jobs are noted, and their run tells of them when it ends.

use forge::ci::{self, Failures};
use forge::stand_in::Witness;
use forge::{News, Place, Reading, Recent, trust};
use sluice_guest::json::{List, Loose, Text};
use sluice_guest::{Result, payload};

use crate::attempt::{AT_STEP, Attempt, CHATS, FAILURES};
use crate::parts::{Event, Issue, Repository, outcome, own_pull};

payload! {
    pub struct Run<'a> {
        id: Text<'a>,
        run_attempt: Text<'a>,
        name: Text<'a>,
        display_title: Text<'a>,
        path: Text<'a>,
        workflow_id: Text<'a>,
        event: Text<'a>,
        conclusion: Text<'a>,
        head_branch: Text<'a>,
        head_sha: Text<'a>,
        head_repository: Loose<Repository<'a>>,
        html_url: Text<'a>,
        pull_requests: List<Issue<'a>>,
    }

    pub struct Workflow<'a> {
        name: Text<'a>,
    }
}

pub fn delivered_run(event: Event, run: &Run, workflow: &Workflow) -> Result<Reading> {
    Witness::Run.testify(event.repo)?;
    run.read(event, &workflow.name, |attempt| Ok(Recent::load(FAILURES)?.get(attempt).cloned().unwrap_or_default()))
}

impl Run<'_> {
    /// `failures` finds the failed jobs of the attempt with the given name.
    pub fn read(
        &self,
        event: Event,
        workflow: &str,
        failures: impl FnOnce(&str) -> Result<Failures>,
    ) -> Result<Reading> {
        let Some(outcome) = outcome(&self.conclusion).filter(|_| event.action == "completed") else {
            let action = if event.action == "completed" { self.conclusion.or("completed") } else { event.action };
            return Ok(Event { action, ..event }.generic().line(&self.html_url).into());
        };
        let (attempt, origin) = (Attempt::of(&self.id, &self.run_attempt), &self.head_repository);
        let key = format!("{} {} {}@{}", self.workflow_id, self.event, origin.full_name, self.head_branch);
        if let Some(stale) = ci::superseded(&key, attempt.run, attempt.number)? {
            return Ok(stale);
        }

        let is_own = origin.full_name.some().is_some_and(|origin| origin.eq_ignore_ascii_case(event.repo));
        let is_trusted = is_own || trust::is_allowed(&origin.owner.login);
        let (mut place, mut fork) = (Place::repo(event.repo), " for a fork");
        if is_own {
            (place.branch, place.thread, fork) = (self.head_branch.some(), own_pull(&self.pull_requests), "");
        }
        let name = trust::name(self.workflow(workflow), is_trusted);
        let headline = format!("Workflow {name} {outcome} in {place}{fork} at {:.7}", &*self.head_sha);
        let mut news = News::of_source(event.kind, outcome, place, &headline).state(&key, outcome == "passed");
        if outcome == "failed" {
            Recent::load(CHATS)?.update(&attempt.name(), |chat| *chat = place.chat())?;
            news = failures(&attempt.name())?.describe(news, AT_STEP, is_trusted);
        } else {
            news = news.withdraws(&attempt.run_key());
        }
        if !is_own {
            news = news.sent_by(event.sender);
        }
        Ok(news.line(&self.html_url).id(&attempt.id(outcome)).into())
    }

    /// With `run-name`, a run is called by its title, which may quote anybody.
    fn workflow<'t>(&'t self, known_as: &'t str) -> &'t str {
        let own_name = self.name.some().filter(|name| self.display_title != **name);
        own_name.or(Some(known_as).filter(|name| !name.is_empty())).unwrap_or(&self.path)
    }
}
