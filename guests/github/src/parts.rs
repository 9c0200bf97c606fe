//! What many kinds of payload have in common.

use forge::{News, Place, Thread};
use serde::de::IgnoredAny;
use sluice_guest::json::{List, Loose, Text};
use sluice_guest::payload;

payload! {
    pub struct User<'a> {
        pub login: Text<'a>,
    }

    pub struct Repository<'a> {
        pub id: Text<'a>,
        pub full_name: Text<'a>,
        pub owner: Loose<User<'a>>,
        pub html_url: Text<'a>,
        pub private: Text<'a>,
        fork: Text<'a>,
        forks_count: Text<'a>,
    }

    pub struct Branch<'a> {
        pub r#ref: Text<'a>,
        pub repo: Loose<Repository<'a>>,
    }

    /// An issue, a pull request or a discussion.
    pub struct Issue<'a> {
        pub number: Text<'a>,
        pub title: Text<'a>,
        pub body: Text<'a>,
        pub html_url: Text<'a>,
        pub user: Loose<User<'a>>,
        pub head: Loose<Branch<'a>>,
        pub base: Loose<Branch<'a>>,
        pub merged: Text<'a>,
        /// Present where a pull request is shown as an issue.
        pull_request: Option<IgnoredAny>,
    }
}

/// Who did what, in which repository.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub kind: &'a str,
    pub action: &'a str,
    pub repo: &'a str,
    pub sender: &'a str,
}

impl Event<'_> {
    /// What the sender did.
    pub fn deed(&self, place: Place, deed: &str) -> News {
        News::of_user(self.kind, self.action, place, self.sender, deed)
    }

    pub fn generic(&self) -> News {
        News::generic(self.kind, self.action, Place::repo(self.repo), self.sender)
    }
}

impl Repository<'_> {
    /// And is none itself, so that no pull request can come from elsewhere.
    pub fn has_no_forks(&self) -> bool {
        self.forks_count == *"0" && !self.fork.is_true()
    }
}

impl Issue<'_> {
    /// For a pull request from the repository itself. A deleted fork has no id.
    pub fn own_branch(&self) -> Option<&str> {
        let is_own = self.head.repo.id.some().is_some_and(|head| self.base.repo.id == *head);
        self.head.r#ref.some().filter(|_| is_own)
    }

    pub fn is_pull_request(&self) -> bool {
        self.pull_request.is_some() || self.head.r#ref.some().is_some()
    }

    pub fn thread(&self) -> Option<Thread> {
        self.number.number().map(Thread::Issue)
    }
}

/// A build also lists the pull requests that its branch has in other repositories.
pub fn own_pull(pulls: &List<Issue>) -> Option<Thread> {
    pulls.iter().find(|pull| pull.own_branch().is_some())?.thread()
}

/// `failed` or `passed`, for each way in which GitHub says that a build has a result.
pub fn outcome(conclusion: &str) -> Option<&'static str> {
    match conclusion {
        "failure" | "error" | "errored" | "timed_out" | "startup_failure" => Some("failed"),
        "success" | "built" => Some("passed"),
        _ => None,
    }
}
