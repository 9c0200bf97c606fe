//! What people do in issues and merge requests.

use forge::{News, Place, Reading, Thread, reply};

use crate::parts::{Object, Payload};

pub fn change(payload: &Payload) -> News {
    let object = &payload.object_attributes;
    let (kind, (place, subject)) = match &*payload.object_kind {
        "merge_request" => ("merge_request", merge_request(payload, object)),
        _ => ("issue", issue(payload, object)),
    };
    let verb = match &*object.action {
        "open" => "opened",
        "reopen" => "reopened",
        "close" => "closed",
        "merge" => "merged",
        "approval" | "approved" => "approved",
        "unapproval" | "unapproved" => "withdrew approval of",
        _ => "updated",
    };
    // Whoever opens it has written it.
    let author = if verb == "opened" { payload.sender() } else { payload.author_of(object) };
    let news = News::of_user(kind, &object.action, place, payload.sender(), &format!("{verb} {subject}"));
    let news = news.title(author, &object.title).line(&object.url);
    if verb == "opened" { news.body(author, &object.description) } else { news }
}

pub fn note(payload: &Payload) -> Reading {
    let note = &payload.object_attributes;
    if let Some(echo) = reply::echo(&note.note) {
        return echo;
    }
    let (object, (mut place, subject)) = match &*note.noteable_type {
        "MergeRequest" => (&payload.merge_request, merge_request(payload, &payload.merge_request)),
        "Issue" => (&payload.issue, issue(payload, &payload.issue)),
        other => (&payload.issue, (payload.place(), format!("a {} in {}", other.to_lowercase(), payload.place()))),
    };
    place.internal = note.internal.is_true() || payload.event_type == *"confidential_note";
    let (action, verb, writer) = match note.action.or("create") {
        // GitLab's own record of a change, which may quote anybody.
        _ if note.system.is_true() => ("system", "changed", ""),
        "create" => ("create", "commented on", payload.sender()),
        action => (action, "edited a comment on", payload.author_of(note)),
    };
    let author = payload.author_of(object);
    News::of_user("note", action, place, payload.sender(), &format!("{verb} {subject}"))
        .title(author, &object.title)
        .file(&note.position.new_path, note.position.new_line.or(&note.position.old_line), place, author)
        .line(&note.url)
        .body(writer, &note.note)
        .into()
}

fn issue<'a>(payload: &'a Payload, issue: &Object) -> (Place<'a>, String) {
    // Such as an epic. It takes no notes through the API for projects.
    if payload.place().repo.is_empty() {
        return (payload.place(), format!("a group's work item {}", issue.iid));
    }
    let place = Place { thread: issue.iid.number().map(Thread::Issue), ..payload.place() };
    (place, format!("issue {place}"))
}

fn merge_request<'a>(payload: &'a Payload, request: &'a Object) -> (Place<'a>, String) {
    let (branch, thread) = (request.own_branch(), request.iid.number().map(Thread::MergeRequest));
    let place = Place { branch, thread, ..payload.place() };
    (place, format!("merge request {place}{}", if branch.is_none() { " (from a fork)" } else { "" }))
}
