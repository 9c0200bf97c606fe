//! The results of other services' builds, and of deployments.

use forge::json::{List, Loose, Text};
use forge::{News, Place, Reading, payload, trust};

use crate::parts::{Event, Issue, outcome, own_pull};
use crate::runs;

payload! {
    pub struct CheckRun<'a> {
        name: Text<'a>,
        conclusion: Text<'a>,
        head_sha: Text<'a>,
        html_url: Text<'a>,
        app: Loose<App<'a>>,
        output: Loose<Output<'a>>,
        check_suite: Loose<CheckSuite<'a>>,
        pull_requests: List<Issue<'a>>,
    }

    struct App<'a> {
        slug: Text<'a>,
    }

    struct Output<'a> {
        title: Text<'a>,
    }

    struct CheckSuite<'a> {
        /// Null for a fork.
        head_branch: Text<'a>,
    }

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
struct Check<'a> {
    what: &'a str,
    name: &'a str,
    state: &'a str,
    place: Place<'a>,
    commit: &'a str,
    summary: &'a str,
    url: &'a str,
    /// It may be for a fork, and so needs an allowed sender.
    is_foreign: bool,
    /// A fork cannot have chosen `name`.
    has_own_name: bool,
}

impl Check<'_> {
    fn read(&self, event: Event) -> News {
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

impl CheckRun<'_> {
    pub fn read(&self, event: Event) -> Reading {
        let branch = self.check_suite.head_branch.some();
        if self.app.slug == *"github-actions" {
            return runs::left_to_its_run();
        }
        let check = Check {
            what: "Check",
            name: &self.name,
            // A request to run it again carries the old conclusion.
            state: if event.action == "completed" { &self.conclusion } else { "" },
            place: Place { branch, thread: branch.and(own_pull(&self.pull_requests)), ..Place::repo(event.repo) },
            commit: &self.head_sha,
            summary: &self.output.title,
            url: &self.html_url,
            is_foreign: branch.is_none(),
            has_own_name: branch.is_some(),
        };
        check.read(event).into()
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
