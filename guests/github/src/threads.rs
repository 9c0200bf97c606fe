//! What people do in issues, pull requests and discussions.

use forge::{News, Place, Reading, reply};
use sluice_guest::json::{Loose, Text};
use sluice_guest::payload;

use crate::parts::{Event, Issue, User};

payload! {
    /// A comment of any kind, or a review.
    pub struct Comment<'a> {
        pub user: Loose<User<'a>>,
        body: Text<'a>,
        html_url: Text<'a>,
        state: Text<'a>,
        path: Text<'a>,
        line: Text<'a>,
        original_line: Text<'a>,
    }
}

/// `whom` is the user who was assigned, or asked for a review.
pub fn change(event: Event, issue: &Issue, whom: &str) -> News {
    let (place, subject) = subject(event, issue);
    let deed = match (event.action, whom) {
        ("review_requested", "") => format!("asked for a review of {subject}"),
        ("review_requested", _) => format!("asked {whom} to review {subject}"),
        ("assigned", _) => format!("assigned {whom} to {subject}"),
        ("ready_for_review", _) => format!("marked {subject} as ready for review"),
        ("synchronize", _) => format!("pushed to {subject}"),
        ("closed", _) if issue.merged.is_true() => format!("merged {subject}"),
        (action, _) if action.contains('_') => format!("changed {subject}: {}", action.replace('_', " ")),
        (action, _) => format!("{action} {subject}"),
    };
    let author = &issue.user.login;
    let news = event.deed(place, &deed).title(author, &issue.title).line(&issue.html_url);
    let shows_body = matches!(event.action, "opened" | "created" | "edited" | "assigned");
    if shows_body { news.body(author, &issue.body) } else { news }
}

pub fn comment(event: Event, issue: &Issue, comment: &Comment) -> Reading {
    if let Some(echo) = reply::echo(&comment.body) {
        return echo;
    }
    let (place, subject) = subject(event, issue);
    let deed = match (event.action, &*comment.state.to_lowercase()) {
        ("created", _) => format!("commented on {subject}"),
        ("submitted", "approved") => format!("approved {subject}"),
        ("submitted", "changes_requested") => format!("requested changes in {subject}"),
        ("submitted", _) => format!("reviewed {subject}"),
        (action, "") => format!("{action} a comment on {subject}"),
        (action, _) => format!("{action} a review of {subject}"),
    };
    let author = &issue.user.login;
    event
        .deed(place, &deed)
        .title(author, &issue.title)
        .file(&comment.path, comment.line.or(&comment.original_line), place, author)
        .line(&comment.html_url)
        .body(&comment.user.login, if event.action == "deleted" { "" } else { &comment.body })
        .into()
}

fn subject<'a>(event: Event<'a>, issue: &'a Issue) -> (Place<'a>, String) {
    let repo = Place::repo(event.repo);
    let place = Place { branch: issue.own_branch(), thread: issue.thread(), ..repo };
    match event.kind {
        // These take no comments through the API for issues.
        "discussion" | "discussion_comment" => (repo, format!("discussion {repo}#{}", issue.number)),
        "commit_comment" => (repo, format!("a commit in {repo}")),
        _ if issue.head.r#ref.some().is_some() && place.branch.is_none() => {
            (place, format!("pull request {place} (from a fork)"))
        }
        _ if issue.is_pull_request() => (place, format!("pull request {place}")),
        _ => (place, format!("issue {place}")),
    }
}
