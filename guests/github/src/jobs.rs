//! The jobs of GitHub Actions. Their failures are noted for their run, or told if no run will follow.

use forge::ci::Failures;
use forge::stand_in::{Witness, told_elsewhere};
use forge::{Place, Reading, Recent, trust};
use sluice_guest::json::{List, Text};
use sluice_guest::{Result, payload};

use crate::attempt::{Attempt, FAILURES};
use crate::parts::{Event, Repository, outcome};

payload! {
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

impl Job<'_> {
    pub fn read(&self, event: Event, repository: &Repository) -> Result<Reading> {
        // A job does not say whose branch it is on, and a stranger can delete a fork while its job runs.
        let is_own = repository.has_no_forks() && (repository.private.is_true() || trust::is_allowed(event.sender));
        let speaks = if is_own { Witness::Job } else { Witness::UnplacedJob }.testify(event.repo)?;
        let Some(outcome) = outcome(&self.conclusion) else { return Ok(event.generic().into()) };
        let (attempt, noted) = (Attempt::of(&self.run_id, &self.run_attempt), Recent::<Failures>::load(FAILURES)?);
        if outcome == "passed" {
            let news = Event { action: outcome, ..event }.generic();
            return Ok(
                if noted.get(&attempt.name()).is_some() { news } else { news.withdraws(&attempt.run_key()) }.into()
            );
        }
        let failures = noted.update(&attempt.name(), |failures| {
            self.add_to(failures);
            failures.clone()
        })?;
        if !speaks {
            return Ok(told_elsewhere());
        }
        let place = Place { branch: self.head_branch.some().filter(|_| is_own), ..Place::repo(event.repo) };
        let name = trust::name(&self.workflow_name, is_own);
        let headline = format!("Workflow {name} failed in {place} at {:.7}", &*self.head_sha);
        let news = attempt.failed(event.kind, place, &headline, &failures, is_own).line(&self.html_url);
        Ok(if repository.has_no_forks() { news } else { news.sent_by(event.sender) }.into())
    }

    pub fn add_to(&self, failures: &mut Failures) {
        let has_failed = |conclusion: &str| outcome(conclusion) == Some("failed");
        if has_failed(&self.conclusion) {
            let step = self.steps.iter().find(|step| has_failed(&step.conclusion));
            failures.add(&self.name, step.map_or("", |step| &step.name));
        }
    }
}
