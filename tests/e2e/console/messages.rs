//! Finding a message, and why it went where it did.

use serde_json::{Value, json};

use super::{Visitor, credential};
use crate::support::mock::{Answer, Mock};
use crate::support::{Home, assert_mentions, eventually, items};

/// Each filter's name and decision, with its texts before and after.
fn filters(way: &Value) -> Value {
    let text = |side: &Value| {
        side.as_array().map(|pieces| pieces.iter().flat_map(|piece| piece[0].as_str()).collect::<String>())
    };
    let row = |stage: &Value| {
        json!([stage["guest"], stage["decision"], text(&stage["diff"]["before"]), text(&stage["diff"]["after"])])
    };
    items(&way["filters"]).iter().map(row).collect()
}

impl Visitor {
    fn way(&self, id: &str) -> Value {
        self.get(&format!("message?id={id}"))["way"].take()
    }

    fn dry_run(&self, id: &str) -> Value {
        self.post(&format!("dry-run?id={id}"), Value::Null)[0].take()
    }
}

#[test]
fn each_guest_has_its_own_before_and_after() {
    let home = Home::with("filters = ['label', 'redact', 'trap', 'shout']").with_guests(&["label", "trap", "shout"]);
    let _hub = home.serve();
    let visitor = Visitor::of(&home);

    let passed = home.dev().send("hi");
    let expected = json!([
        ["label", "replace", "hi", "hi labelled"],
        ["redact", "pass", null, null],
        ["trap", "pass", null, null],
        ["shout", "replace", "hi labelled", "HI LABELLED"],
    ]);
    assert_eq!(filters(&visitor.way(&passed)), expected);
    assert_eq!(visitor.get(&format!("message?id={passed}"))["waits_for"], "session");
    let stored = home.message_when(&passed, "waiting");
    assert_eq!(items(&stored["steps"]).iter().filter(|step| step["output"].is_string()).count(), 1);

    let leak = format!("boom {}", credential());
    let held = visitor.way(&home.dev().post(&leak).id_if("held"));
    let expected = json!([
        ["label", "replace", leak, format!("{leak} labelled")],
        ["redact", "replace", format!("{leak} labelled"), "boom [redacted] labelled"],
        ["trap", "failed", null, null],
    ]);
    assert_eq!(filters(&held), expected);
    assert_eq!(
        held["filters"][1]["diff"]["after"],
        json!([["boom ", false], ["[redacted] ", true], ["labelled", false]])
    );
    assert_mentions(&held["filters"][2]["log"], &["the fuse was lit"]);
}

#[test]
fn the_gate_is_shown_after_the_adapter_that_named_the_sender() {
    let home = Home::with("[sources.forge]\npath = '/forge'\nauth = 'none'\nadapter = 'github'");
    let _hub = home.serve();
    let visitor = Visitor::of(&home);
    let forge = |event| home.anonymous().at("/forge").header("X-GitHub-Event", event);
    let issue = include_str!("../fixtures/issue-opened.json");

    let refused = forge("issues").post(issue).id_if("dropped");
    let way = visitor.way(&refused);
    assert_eq!(json!([way["adapter"]["decision"], way["gate"]]), json!(["replace", "refused"]));
    assert!(way["adapter"]["diff"].is_object(), "{way}");
    assert_eq!(visitor.way(&forge("unheard_of").post("{}").id_if("dropped"))["gate"], "unreached");

    home.run(&["access", "allow", "forge", "*"]).success();
    eventually("it would pass now", || visitor.dry_run(&refused)["gate"] == "passed");
    assert_eq!(visitor.way(&refused)["state"], "dropped");
    assert_eq!(visitor.post(&format!("retry?id={refused}"), Value::Null), "accepted");
    visitor.at("retry?id=999").post("").expect(404);
}

#[test]
fn a_dry_run_keeps_nothing_and_sends_nothing() {
    let home = Home::with("filters = ['tally']\n[guests.tally]\nstore = true").with_guests(&["tally"]);
    let mut agent = home.session().unconfirmed();
    let visitor = Visitor::of(&home);
    let id = home.dev().send("count");
    assert_eq!(agent.event().content, "1");
    for _ in 0..2 {
        assert_eq!(visitor.dry_run(&id)["content"]["start"], "2");
    }
    home.dev().send("count");
    assert_eq!(agent.event().content, "2");

    let overview = visitor.get("overview");
    assert_eq!(json!([overview["guests"][1]["calls"], overview["grants"]["tally"]]), json!([2, ["store"]]));
}

#[test]
fn a_dry_run_has_no_network() {
    let service = Mock::start(|_| Answer::new(200, "pong"));
    let url = service.url();
    let settings = format!("filters = ['fetch']\n[guests.fetch]\nhosts = [{{ url = '{url}', private = true }}]");
    let home = Home::with(&settings).with_guests(&["fetch"]);
    let _hub = home.serve();
    let visitor = Visitor::of(&home);
    let id = home.dev().send(&format!("GET {url}/ping"));
    assert_eq!(visitor.dry_run(&id)["state"], "held");
    assert_eq!(service.requests().len(), 1);
}

#[test]
fn the_list_is_live_and_searches_both_texts_in_any_case() {
    let home = Home::with("filters = ['label', 'trap']").with_guests(&["label", "trap"]);
    let _hub = home.serve();
    let visitor = Visitor::of(&home);
    let mut changes = visitor.at("").listen();
    changes.next("changed");
    home.dev().send(&format!("{} Überlauf 100%", "pad ".repeat(100)));
    changes.next("changed");
    home.ci().send("nightly");
    home.ci().post("boom").id_if("held");
    home.anonymous().post("no token").expect(401);

    let found = |name: &str, value: &str| {
        let page: Value = serde_json::from_str(visitor.at("messages").query(name, value).get().expect(200)).unwrap();
        items(&page["messages"]).iter().map(|message| message["id"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    let cases: [(_, &[u64]); 6] =
        [("", &[3, 2, 1]), ("üBERLAUF", &[1]), ("%", &[1]), ("labelled", &[2, 1]), ("#2", &[2]), ("' or 1", &[])];
    cases.into_iter().for_each(|(text, ids)| assert_eq!(found("text", text), ids, "{text}"));
    assert_eq!((found("state", "held"), found("before", "3")), (vec![3], vec![2, 1]));
    assert_eq!(visitor.get("overview")["refusals"], json!({ "401": 1 }));
}

#[test]
fn traffic_counts_what_the_agent_was_spared() {
    let home = Home::with("filters = ['brief']\n[guests.brief]\nuse = 'jq'\nconfig = { program = '.title // empty' }");
    let mut agent = home.session().unconfirmed();
    let visitor = Visitor::of(&home);
    let (kept, dropped) = (json!({ "title": "disk full", "noise": "x".repeat(5000) }).to_string(), "{\"a\":1}");
    home.dev().send(&kept);
    home.dev().post(dropped).id_if("dropped");
    assert_eq!(agent.event().content, "disk full");

    let day = visitor.get("traffic");
    let sum = |key| items(&day["hours"]).iter().map(|hour| hour[1][key].as_u64().unwrap() as usize).sum::<usize>();
    let (received, given) = (kept.len() + dropped.len(), "disk full".len() + "path/methodPOST".len());
    assert_eq!(["passed", "stopped", "bytes", "kept_out"].map(sum), [1, 1, received, received - given]);
}
