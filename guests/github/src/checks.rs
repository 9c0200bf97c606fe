//! The results of other services' builds, and of deployments.

use forge::{News, Place, trust};
use sluice_guest::json::{List, Loose, Text};
use sluice_guest::payload;

use crate::parts::{Event, outcome};

payload! {
    pub struct Status<'a> {
        sha: Text<'a>,
        state: Text<'a>,
        context: Text<'a>,
        description: Text<'a>,
        target_url: Text<'a>,
        /// The repository's own that have the commit.
        branches: List<Branch<'a>>,
    }

    struct Branch<'a> {
        name: Text<'a>,
        commit: Loose<Commit<'a>>,
    }

    struct Commit<'a> {
        sha: Text<'a>,
    }

    /// A deployment, or its status.
    pub struct Deployment<'a> {
        state: Text<'a>,
        environment: Text<'a>,
        sha: Text<'a>,
        log_url: Text<'a>,
        target_url: Text<'a>,
    }

    pub struct PageBuild<'a> {
        status: Text<'a>,
        commit: Text<'a>,
        error: Loose<Error<'a>>,
    }

    struct Error<'a> {
        message: Text<'a>,
    }
}

/// What these kinds have in common.
#[derive(Default)]
pub struct Check<'a> {
    pub what: &'a str,
    pub name: &'a str,
    pub state: &'a str,
    pub place: Place<'a>,
    pub commit: &'a str,
    pub summary: &'a str,
    pub url: &'a str,
    /// It may be for a fork, and so needs an allowed sender.
    pub is_foreign: bool,
    /// A fork cannot have chosen `name`.
    pub has_own_name: bool,
}

impl Check<'_> {
    pub fn read(&self, event: Event) -> News {
        let Self { what, name, state, place, commit, summary, url, is_foreign, has_own_name } = *self;
        let Some(outcome) = outcome(state) else {
            return Event { action: if state.is_empty() { event.action } else { state }, ..event }.generic();
        };
        let key =
            format!("{what} {name} {}@{}", place.repo, if is_foreign { commit } else { place.branch.unwrap_or("") });
        let name = trust::name(name, has_own_name || trust::allows_anyone());
        let headline = format!("{what} {name} {outcome} in {place} at {commit:.7}");
        let news = News::of_source(event.kind, outcome, place, &headline).state(&key, outcome == "passed");
        if is_foreign { news.sent_by(event.sender).line(url) } else { news.line(summary).line(url) }
    }
}

impl Status<'_> {
    pub fn read(&self, event: Event) -> News {
        let branch = self.branches.iter().find(|branch| branch.commit.sha == self.sha);
        let place = Place { branch: branch.and_then(|branch| branch.name.some()), ..Place::repo(event.repo) };
        let Self { context: name, state, sha: commit, description: summary, target_url: url, .. } = self;
        let is_foreign = self.branches.is_empty();
        Check { what: "Check", name, state, place, commit, summary, url, is_foreign, has_own_name: !is_foreign }
            .read(event)
    }
}

impl Deployment<'_> {
    /// Its `ref` may be a fork's branch, and the environment may be named after that.
    pub fn read(&self, event: Event, deployment: &Deployment) -> News {
        let (name, url) = (self.environment.or(&deployment.environment), self.log_url.or(&self.target_url));
        let (state, place, commit) = (&self.state, Place::repo(event.repo), &deployment.sha);
        Check { what: "Deployment to", name, state, place, commit, url, ..Check::default() }.read(event)
    }
}

impl PageBuild<'_> {
    pub fn read(&self, event: Event) -> News {
        let (state, place, commit, summary) =
            (&self.status, Place::repo(event.repo), &self.commit, &self.error.message);
        Check { what: "The Pages build", state, place, commit, summary, has_own_name: true, ..Check::default() }
            .read(event)
    }
}
