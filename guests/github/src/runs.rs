//! GitHub Actions. One attempt at a run is one message, however many of its jobs fail.
//!
//! Only a run says whose branch it is on, and only a job says which step failed. So the failures of
//! jobs are noted, and their run tells of them when it ends.

use forge::ci::{self, Failures};
use forge::json::{List, Loose, Text};
use forge::{News, Place, Reading, Recent, payload, trust};
use sluice_guest::Result;

use crate::parts::{Event, Issue, Repository, outcome, own_pull};

const AT_STEP: &str = " at step: ";
/// The failed jobs of each attempt.
const FAILURES: &str = "failures";
/// The repositories whose webhook sends runs.
const SENDS_RUNS: &str = "sends-runs";
/// The conversation of each attempt.
const CHATS: &str = "chats";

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

    pub struct Job<'a> {
        run_id: Text<'a>,
        run_attempt: Text<'a>,
        name: Text<'a>,
        workflow_name: Text<'a>,
        conclusion: Text<'a>,
        head_branch: Text<'a>,
        head_sha: Text<'a>,
        html_url: Text<'a>,
        steps: List<Step<'a>>,
    }

    struct Step<'a> {
        name: Text<'a>,
        conclusion: Text<'a>,
    }
}

pub fn delivered_run(event: Event, run: &Run, workflow: &Workflow) -> Result<Reading> {
    Recent::<()>::load(SENDS_RUNS)?.update(event.repo, |()| ())?;
    run.read(event, &workflow.name, |attempt| Ok(Recent::load(FAILURES)?.get(attempt).cloned().unwrap_or_default()))
}

pub fn delivered_job(event: Event, job: &Job, repository: &Repository) -> Result<Reading> {
    let Some(outcome) = outcome(&job.conclusion) else { return Ok(event.generic().into()) };
    let (attempt, noted) = (Attempt::of(&job.run_id, &job.run_attempt), Recent::<Failures>::load(FAILURES)?);
    if outcome == "passed" {
        let news = Event { action: outcome, ..event }.generic();
        return Ok(if noted.get(&attempt.name()).is_some() { news } else { news.withdraws(&attempt.run_key()) }.into());
    }
    let failures = noted.update(&attempt.name(), |failures| {
        job.add_to(failures);
        failures.clone()
    })?;
    // Where no run may follow, the first job speaks for it, if its branch cannot be a stranger's.
    let is_own = repository.forks_count == *"0" && !repository.fork.is_true() && trust::is_allowed(event.sender);
    if !is_own || Recent::<()>::load(SENDS_RUNS)?.get(event.repo).is_some() {
        return Ok(left_to_its_run());
    }
    let place = Place { branch: job.head_branch.some(), ..Place::repo(event.repo) };
    let headline = format!("Workflow {} failed in {place} at {:.7}", job.workflow_name, &*job.head_sha);
    let news = failures.describe(News::of_source(event.kind, outcome, place, &headline), AT_STEP, true);
    Ok(news.line(&job.html_url).id(&attempt.id(outcome)).key(&attempt.run_key()).chat(&attempt.name()).into())
}

pub fn left_to_its_run() -> Reading {
    Reading::Nothing("a job's result is told when its run ends: the webhook needs the event \"Workflow runs\"".into())
}

/// A job does not know its pull request, so its conversation is named after its run, which may.
pub fn resolve_chat(chat: String) -> Result<String> {
    if Place::of_chat(&chat).is_some() {
        return Ok(chat);
    }
    Ok(Recent::<Option<String>>::load(CHATS)?.get(&chat).cloned().flatten().unwrap_or(chat))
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

impl Job<'_> {
    pub fn add_to(&self, failures: &mut Failures) {
        let has_failed = |conclusion: &str| outcome(conclusion) == Some("failed");
        if has_failed(&self.conclusion) {
            let step = self.steps.iter().find(|step| has_failed(&step.conclusion));
            failures.add(&self.name, step.map_or("", |step| &step.name));
        }
    }
}

struct Attempt {
    run: u64,
    number: u64,
}

impl Attempt {
    fn of(run: &Text, number: &Text) -> Self {
        Self { run: run.number().unwrap_or(0), number: number.number().unwrap_or(1) }
    }

    fn name(&self) -> String {
        format!("run {} attempt {}", self.run, self.number)
    }

    fn id(&self, outcome: &str) -> String {
        format!("{} {outcome}", self.name())
    }

    /// The key of a job's message, since a job does not know its workflow's id.
    fn run_key(&self) -> String {
        format!("run {}", self.run)
    }
}
