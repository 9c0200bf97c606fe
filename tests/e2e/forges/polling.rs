//! GitHub without a public address.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::fixtures::*;
use super::{Forge, with};
use crate::support::mock::{Answer, Mock, Request};
use crate::support::*;

const POLL: [&str; 3] = ["--poll", "--set", "poll_seconds=1"];
/// Fewer than the adapter asks for, so that it must follow the links.
const PAGE: usize = 3;

/// What the API has under acme/app. Lists are newest first.
#[derive(Clone, Default)]
struct Repository(Arc<Mutex<BTreeMap<String, Value>>>);

impl Repository {
    fn set(&self, path: &str, value: Value) {
        self.0.lock().insert(path.into(), value);
    }

    /// `minute` is also its id, unless it has one.
    fn add(&self, list: &str, minute: u32, item: Value) {
        let time = format!("2026-01-01T10:{minute:02}:00Z");
        let stamps = json!({ "id": minute, "created_at": time, "updated_at": time, "submitted_at": time });
        let (item, mut all) = (with(stamps, item), self.0.lock());
        let list = all.entry(list.into()).or_insert(json!([])).as_array_mut().unwrap();
        list.retain(|other| other["id"] != item["id"]);
        list.insert(0, item);
    }

    fn add_comment(&self, minute: u32, author: &str, body: &str) {
        self.set("issues/7", issue("alice", "Login fails"));
        self.add("issues/comments", minute, with(comment(author, body), json!({ "issue_url": "https://x/issues/7" })));
    }

    fn answer(&self, request: &Request) -> Answer {
        if request.path() == "/user/repos" {
            return Answer::json(200, &json!([repository()]));
        }
        let Some(path) = request.path().strip_prefix("/repos/acme/app/") else { return Answer::new(404, "") };
        let (mut body, mut link) = (self.0.lock().get(path).cloned().unwrap_or(json!([])), "");
        if let (Some(all), Some(page)) = (body.as_array(), request.query("page")) {
            let mut pages = all.chunks(PAGE).skip(page.parse::<usize>().unwrap() - 1);
            let this = json!(pages.next().unwrap_or_default());
            link = pages.next().map_or("", |_| "<next>; rel=\"next\"");
            body = if path == "actions/runs" { json!({ "workflow_runs": this }) } else { this };
        }
        let etag = hex::encode(Sha256::digest(body.to_string()));
        if request.header("if-none-match") == Some(&etag) {
            return Answer::new(304, "");
        }
        Answer::json(200, &body).header("ETag", etag).header("Link", link)
    }

    fn polled(&self, options: &[&str]) -> Forge {
        let this = self.clone();
        Forge::with_api("github", Mock::start(move |request| this.answer(request)), &[&POLL, options].concat())
    }
}

/// Waits until every list has been read from start to end, as it is now.
#[track_caller]
fn await_round(github: &Forge) {
    let rounds = || github.api.requests().iter().filter(|request| request.path().ends_with("app/actions/runs")).count();
    let before = rounds();
    eventually("a whole round is polled", || rounds() >= before + 2);
}

#[test]
fn polling_skips_history_and_then_gives_the_messages_that_the_webhook_does() {
    let repo = Repository::default();
    repo.add_comment(1, "alice", "Long ago");
    repo.add("actions/runs", 1, run(80, 1, "failure"));
    repo.add("actions/runs", 2, with(run(90, 1, ""), json!({ "status": "in_progress" })));
    let (polled, hooked) = (repo.polled(&[]), Forge::new("github", &[]));
    let (mut polling_agent, mut hooked_agent) = (polled.agent(), hooked.agent());
    await_round(&polled);
    let mut assert_same = |kind: &str, action: &str, fields: Value| {
        let expected = hooked.told(&mut hooked_agent, kind, &delivery("alice", action, fields));
        let found = polling_agent.event();
        assert_eq!(found.content, expected.content);
        assert_eq!(polled.topic_of(&found), hooked.topic_of(&expected));
        assert_eq!(["user", "event"].map(|key| found.get(key)), ["user", "event"].map(|key| expected.get(key)));
    };
    let pull = pull("alice", "fix/login");
    repo.set("pulls/12", pull.clone());

    repo.set("actions/runs/90/jobs", json!({ "jobs": [failed_job(90, 0)] }));
    repo.add("actions/runs", 3, run(90, 1, "failure"));
    hooked.dropped("workflow_job", &delivery("bob", "completed", json!({ "workflow_job": failed_job(90, 0) })));
    assert_same("workflow_run", "completed", json!({ "workflow_run": run(90, 1, "failure") }));

    repo.add_comment(4, "mallory", "Not allowed");
    repo.add_comment(5, "alice", "Any news?");
    assert_same("issue_comment", "created", commented("alice", "Any news?"));

    repo.add("issues", 6, issue("alice", "Slow start"));
    assert_same("issues", "opened", json!({ "issue": issue("alice", "Slow start") }));

    repo.add("issues", 7, json!({ "number": 12, "pull_request": {} }));
    assert_same("pull_request", "opened", json!({ "pull_request": pull }));

    repo.add("pulls/12/reviews", 8, with(comment("alice", "Nearly"), json!({ "state": "CHANGES_REQUESTED" })));
    repo.add("pulls", 8, pull.clone());
    let review = with(comment("alice", "Nearly"), json!({ "state": "changes_requested" }));
    assert_same("pull_request_review", "submitted", json!({ "pull_request": pull, "review": review }));

    let on_line = with(comment("alice", "Typo"), json!({ "path": "a.rs", "line": 3, "pull_request_url": "x/12" }));
    repo.add("pulls/comments", 9, on_line.clone());
    assert_same("pull_request_review_comment", "created", json!({ "pull_request": pull, "comment": on_line }));

    await_round(&polled);
    polled.home.assert_quiet(&mut polling_agent);
}

#[test]
fn after_a_stop_it_catches_up_in_order_and_skips_a_failure_that_was_mended() {
    let repo = Repository::default();
    (1..=5).for_each(|minute| repo.add_comment(minute, "alice", "Long ago"));
    let github = repo.polled(&["--set", "repos=['acme/app']"]);
    let mut hub = github.home.serve();
    await_round(&github);
    hub.kill();
    let mut lists = github.api.requests().into_iter().filter(|request| request.query("page").is_some());
    assert!(lists.by_ref().take(5).all(|first| first.header("if-none-match").is_none()));
    assert!(lists.all(|later| later.header("if-none-match").is_some()));

    (10..18).for_each(|minute| repo.add_comment(minute, "alice", &format!("Missed {minute}")));
    repo.add("actions/runs", 10, run(90, 1, "failure"));
    repo.add("actions/runs", 11, run(91, 1, "success"));
    let mut agent = github.home.session().topic("*").unconfirmed();

    (10..18).for_each(|minute| assert_mentions(agent.event().content, &[&format!("Missed {minute}")]));
    await_round(&github);
    github.home.assert_quiet(&mut agent);
    assert_omits(Value::from(github.home.log("message")), &["Workflow"]);
}

#[test]
fn the_agent_is_told_if_there_was_too_much_to_catch_up_on() {
    let repo = Repository::default();
    let github = repo.polled(&[]);
    (1..=40).for_each(|minute| repo.add_comment(minute, "alice", &format!("Missed {minute}")));

    let mut agent = github.home.session().topic("*").unconfirmed();

    assert_mentions(agent.event().content, &["acme/app", "skipped"]);
    (11..=40).for_each(|minute| assert_mentions(agent.event().content, &[&format!("Missed {minute}")]));
}

#[test]
fn a_repository_that_fails_is_reported_and_holds_up_no_other() {
    let repo = Repository::default();
    let github = repo.polled(&["--set", "repos=['acme/gone', 'acme/app']"]);
    let mut agent = github.agent();
    github
        .home
        .status_when("it is reported", |status| status.to_string().contains("acme/gone/actions/runs: status 404"));

    repo.add_comment(1, "alice", "Still here");

    assert_mentions(agent.event().content, &["Still here"]);
}

#[test]
fn it_waits_as_long_as_github_asks_and_stops_at_a_bad_token() {
    // `None` until the mock starts to refuse.
    let times = Arc::new(Mutex::new(None::<Vec<Instant>>));
    let heard = Arc::clone(&times);
    let api = Mock::start(move |request| {
        let mut heard = heard.lock();
        let Some(times) = &mut *heard else { return Repository::default().answer(request) };
        times.push(Instant::now());
        if times.len() == 1 { Answer::new(403, "").header("Retry-After", 3) } else { Answer::new(401, "") }
    });
    let github = Forge::with_api("github", api, &POLL);
    *times.lock() = Some(Vec::new());
    let _hub = github.home.serve();

    github.home.status_when("it gives up", |status| status.to_string().contains("GitHub refused the token"));

    let Some(&[refused, again]) = times.lock().as_deref() else { panic!("it did not ask exactly twice") };
    assert!(again - refused >= Duration::from_secs(3));
}
