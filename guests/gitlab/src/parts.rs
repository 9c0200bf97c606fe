//! GitLab's payloads, as far as they are read.

use forge::Place;
use sluice_guest::json::{List, Loose, Text};
use sluice_guest::payload;

payload! {
    pub struct Payload<'a> {
        pub object_kind: Text<'a>,
        pub event_name: Text<'a>,
        pub event_type: Text<'a>,
        pub object_attributes: Loose<Object<'a>>,
        pub project: Loose<Project<'a>>,
        pub issue: Loose<Object<'a>>,
        pub merge_request: Loose<Object<'a>>,
        pub builds: List<Job<'a>>,
        user: Loose<User<'a>>,
        // Pushes, deployments and releases have their attributes here.
        user_username: Text<'a>,
        pub r#ref: Text<'a>,
        pub status: Text<'a>,
        pub environment: Text<'a>,
        pub short_sha: Text<'a>,
        pub deployable_url: Text<'a>,
        pub action: Text<'a>,
        pub tag: Text<'a>,
        pub url: Text<'a>,
        // So have jobs.
        pub sha: Text<'a>,
        pub pipeline_id: Text<'a>,
        pub build_id: Text<'a>,
        pub build_name: Text<'a>,
        pub build_stage: Text<'a>,
        pub build_status: Text<'a>,
        pub build_allow_failure: Text<'a>,
        pub build_failure_reason: Text<'a>,
        repository: Loose<Repository<'a>>,
    }

    /// All that an older GitLab says of a job's project.
    struct Repository<'a> {
        homepage: Text<'a>,
    }

    struct User<'a> {
        id: Text<'a>,
        username: Text<'a>,
    }

    pub struct Project<'a> {
        pub id: Text<'a>,
        web_url: Text<'a>,
        path_with_namespace: Text<'a>,
    }

    /// An issue, a merge request, a note or a pipeline.
    pub struct Object<'a> {
        pub id: Text<'a>,
        pub iid: Text<'a>,
        pub action: Text<'a>,
        pub url: Text<'a>,
        pub title: Text<'a>,
        pub description: Text<'a>,
        author_id: Text<'a>,
        pub source_branch: Text<'a>,
        pub source_project_id: Text<'a>,
        target_project_id: Text<'a>,
        pub note: Text<'a>,
        pub noteable_type: Text<'a>,
        pub system: Text<'a>,
        pub internal: Text<'a>,
        pub position: Loose<Position<'a>>,
        pub status: Text<'a>,
        pub source: Text<'a>,
        pub r#ref: Text<'a>,
        pub tag: Text<'a>,
        pub sha: Text<'a>,
    }

    pub struct Position<'a> {
        pub new_path: Text<'a>,
        pub new_line: Text<'a>,
        pub old_line: Text<'a>,
    }

    pub struct Job<'a> {
        pub id: Text<'a>,
        pub name: Text<'a>,
        pub stage: Text<'a>,
        pub status: Text<'a>,
        pub allow_failure: Text<'a>,
        pub failure_reason: Text<'a>,
    }
}

impl Payload<'_> {
    pub fn place(&self) -> Place<'_> {
        Place::repo(self.project.path_with_namespace.or(self.web_url().splitn(4, '/').nth(3).unwrap_or_default()))
    }

    pub fn web_url(&self) -> &str {
        self.project.web_url.or(&self.repository.homepage)
    }

    pub fn sender(&self) -> &str {
        self.user.username.or(&self.user_username)
    }

    /// GitLab gives an author only as a number, so the name is empty unless it is the sender's.
    pub fn author_of(&self, object: &Object) -> &str {
        if self.user.id.some().is_some_and(|id| object.author_id == *id) { self.sender() } else { "" }
    }
}

impl Object<'_> {
    /// For a merge request from the project itself.
    pub fn own_branch(&self) -> Option<&str> {
        let is_own = self.source_project_id.some().is_some_and(|source| self.target_project_id == *source);
        self.source_branch.some().filter(|_| is_own)
    }
}
