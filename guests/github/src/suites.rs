//! Check runs, and the suites that they belong to. In GitHub Actions these are a job and its run once more.

use forge::ci::Failures;
use forge::stand_in::{Failing, Witness, told_elsewhere};
use forge::{News, Place, Reading, trust};
use sluice_guest::json::{List, Loose, Text};
use sluice_guest::{Result, payload};

use crate::attempt::Attempt;
use crate::checks::Check;
use crate::parts::{Event, Issue, Repository, outcome, own_pull};

payload! {
    pub struct CheckRun<'a> {
        id: Text<'a>,
        name: Text<'a>,
        conclusion: Text<'a>,
        head_sha: Text<'a>,
        html_url: Text<'a>,
        details_url: Text<'a>,
        app: Loose<App<'a>>,
        output: Loose<Output<'a>>,
        check_suite: Loose<CheckSuite<'a>>,
        pull_requests: List<Issue<'a>>,
    }

    pub struct CheckSuite<'a> {
        id: Text<'a>,
        conclusion: Text<'a>,
        /// Null for a fork.
        head_branch: Text<'a>,
        head_sha: Text<'a>,
        updated_at: Text<'a>,
        app: Loose<App<'a>>,
        pull_requests: List<Issue<'a>>,
    }

    struct App<'a> {
        slug: Text<'a>,
        name: Text<'a>,
    }

    struct Output<'a> {
        title: Text<'a>,
    }
}

impl CheckRun<'_> {
    pub fn read(&self, event: Event, repository: &Repository) -> Result<Reading> {
        let speaks = self.app.testify(Witness::Check, event)?;
        let place = self.app.place(event, repository, &self.check_suite.head_branch, &self.pull_requests);
        let state = result(event, &self.conclusion);
        match outcome(state) {
            Some(outcome) if self.app.is_actions() && speaks => return self.stand_in(event, place, outcome),
            Some(_) if self.app.is_actions() => return Ok(told_elsewhere()),
            _ => {}
        }
        let Self { name, head_sha: commit, html_url: url, output, .. } = self;
        let (summary, is_foreign) = (&output.title, place.branch.is_none());
        let check =
            Check { what: "Check", name, state, place, commit, summary, url, is_foreign, has_own_name: !is_foreign };
        Ok(check.read(event).into())
    }

    fn stand_in(&self, event: Event, place: Place, outcome: &str) -> Result<Reading> {
        let in_link = self.details_url.split("/actions/runs/").nth(1).and_then(|rest| rest.split('/').next());
        let run = in_link.and_then(|run| run.parse().ok()).or(self.check_suite.id.number()).unwrap_or(0);
        let key = Attempt { run, number: 1 }.run_key();
        if outcome == "passed" {
            let news = Event { action: outcome, ..event }.generic();
            return Ok(if Failing::remove(&key, &self.name)? { news.withdraws(&key) } else { news }.into());
        }
        let Some(number) = Failing::add(&key, &self.name, self.id.number().unwrap_or(0))? else {
            return Ok(told_elsewhere());
        };
        let (mut failures, is_own) = (Failures::default(), place.branch.is_some());
        failures.add(&self.name, "");
        let headline = format!("A workflow failed in {place} at {:.7}", &*self.head_sha);
        let news = Attempt { run, number }.failed(event.kind, place, &headline, &failures, is_own).line(&self.html_url);
        Ok(if is_own { news } else { news.sent_by(event.sender) }.into())
    }
}

impl CheckSuite<'_> {
    pub fn read(&self, event: Event, repository: &Repository) -> Result<Reading> {
        let speaks = self.app.testify(Witness::Suite, event)?;
        let Some(outcome) = outcome(result(event, &self.conclusion)) else { return Ok(event.generic().into()) };
        let place = self.app.place(event, repository, &self.head_branch, &self.pull_requests);
        let (app, commit, key) = (self.app.name.or(&self.app.slug), &*self.head_sha, format!("suite {}", self.id));
        if !speaks && outcome == "failed" {
            return Ok(told_elsewhere());
        }
        let headline = format!("The checks of {app} {outcome} in {place} at {commit:.7}");
        let news = News::of_source(event.kind, outcome, place, &headline)
            .line(&format!("{}/commit/{commit}/checks", repository.html_url))
            .state(&key, outcome == "passed")
            .id(&format!("{key} {outcome} {}", self.updated_at));
        Ok(if place.branch.is_some() { news } else { news.sent_by(event.sender) }.into())
    }
}

impl App<'_> {
    fn is_actions(&self) -> bool {
        self.slug == *"github-actions"
    }

    /// Only Actions has jobs and runs that could speak instead.
    fn testify(&self, witness: Witness, event: Event) -> Result<bool> {
        witness.testify(&if self.is_actions() { event.repo.into() } else { format!("{} {}", event.repo, self.slug) })
    }

    /// Actions knows a fork's branch by name, so its word alone does not make a branch the repository's.
    fn place<'a>(&self, event: Event<'a>, repository: &Repository, branch: &'a Text, pulls: &List<Issue>) -> Place<'a> {
        let thread = own_pull(pulls);
        let is_credible =
            !self.is_actions() || thread.is_some() || repository.has_no_forks() || trust::is_allowed(event.sender);
        let branch = branch.some().filter(|_| is_credible);
        Place { branch, thread: branch.and(thread), ..Place::repo(event.repo) }
    }
}

/// A request to run it again carries the old conclusion.
fn result<'a>(event: Event, conclusion: &'a str) -> &'a str {
    if event.action == "completed" { conclusion } else { "" }
}
