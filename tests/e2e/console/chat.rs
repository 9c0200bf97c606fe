//! Chat and approvals.

use std::fs;

use serde_json::{Value, json};

use super::{Visitor, credential};
use crate::support::{Agent, Home, assert_mentions, items};

impl Visitor {
    /// Returns the message's id. `more` is merged into the request.
    #[track_caller]
    fn say(&self, chat: &str, text: &str, mut more: Value) -> String {
        let id = more["message_id"].as_str().map_or_else(|| format!("m{}", fastrand::u32(..)), String::from);
        (more["chat"], more["text"], more["message_id"]) = (chat.into(), text.into(), id.as_str().into());
        self.post("chat", more);
        id
    }

    /// Newest first.
    fn posts(&self, agent: &Agent) -> Value {
        self.get(&format!("chat?chat={}", agent.name))["posts"].take()
    }

    #[track_caller]
    fn progress_is(&self, chat: &str, state: &str) {
        let is_so = |post: &Value| post["progress"]["state"] == state;
        self.when(&format!("chat?chat={chat}"), |history| items(&history["posts"]).iter().any(is_so));
    }
}

#[test]
fn a_conversation_has_states_markdown_quotes_edits_and_reactions() {
    let home = Home::new();
    let mut agent = home.session().unconfirmed();
    let visitor = Visitor::of(&home);
    assert_mentions(json!(agent.tools()), &["edit_message", "react", "download_attachment"]);

    let question = visitor.say(&agent.name, &format!("is {} ours?", credential()), json!({}));
    let event = agent.event();
    assert_eq!(event.content, "is [redacted] ours?");
    assert_eq!((event.get("via"), event.get("user")), (Some("console"), Some("operator")));
    visitor.progress_is(&agent.name, "offered");
    agent.ack(event.id()).unwrap();
    visitor.progress_is(&agent.name, "delivered");
    assert_eq!(visitor.posts(&agent)[0]["progress"]["answered"], false);

    let chat_id = &event.meta["chat_id"];
    let sent = agent.call("reply", json!({ "chat_id": chat_id, "text": "checking", "reply_to": event.id() })).unwrap();
    let answer = sent.rsplit(' ').next().unwrap();
    agent.call("edit_message", json!({ "chat_id": chat_id, "message_id": answer, "text": "**No** <b>" })).unwrap();
    agent.call("react", json!({ "chat_id": chat_id, "message_id": question, "emoji": "👍" })).unwrap();
    agent.call("edit_message", json!({ "chat_id": chat_id, "message_id": question, "text": "forged" })).unwrap_err();

    let posts = visitor.posts(&agent);
    let tree = json!([{ "tag": "p", "children": [{ "tag": "strong", "children": ["No"] }, " ", "<b>"] }]);
    assert_eq!(json!([posts[0]["markdown"], posts[0]["edited"], posts[0]["quoted"]]), json!([tree, true, question]));
    assert_eq!(json!([posts[1]["reaction"], posts[1]["progress"]["answered"]]), json!(["👍", true]));

    visitor.say(&agent.name, "sure?", json!({ "quoted": answer }));
    let next = agent.event();
    assert_eq!((next.get("quoted_text"), next.get("chat_id")), (Some("**No** <b>"), Some(chat_id.as_str())));
}

#[test]
fn a_message_waits_for_its_own_session_and_arrives_once() {
    let home = Home::new();
    let mut other = home.agent();
    let visitor = Visitor::of(&home);
    for _ in 0..2 {
        visitor.say("billing", "for later", json!({ "message_id": "m1" }));
    }
    visitor.progress_is("billing", "waiting");
    home.assert_quiet(&mut other);

    let mut billing = Agent::spawn(home.command(&["mcp", "--name", "billing"]), "billing", "claude");
    billing.handshake();
    assert_eq!(billing.event().content, "for later");
    home.assert_quiet(&mut billing);
    let posts = visitor.posts(&billing);
    assert_eq!(items(&posts).iter().filter(|post| post["author"] == "operator").count(), 1);
}

#[test]
fn of_two_sessions_with_one_name_the_chosen_one_hears() {
    let home = Home::new();
    let _hub = home.serve();
    let visitor = Visitor::of(&home);
    let mut twins = [(); 2].map(|()| Agent::spawn(home.command(&["mcp", "--name", "api"]), "api", "claude"));
    twins.iter_mut().for_each(|twin| _ = twin.handshake());
    visitor.when("summary", |summary| items(&summary["sessions"]).len() == 2);
    for twin in &mut twins {
        let pid = twin.process.id();
        visitor.say("api", &format!("for {pid}"), json!({ "pid": pid }));
        assert_eq!(twin.event().content, format!("for {pid}"));
    }
}

#[test]
fn files_go_both_ways_and_are_never_served_as_pages() {
    const PAGE: &str = "<script>alert(1)</script>";
    let home = Home::new();
    let mut agent = home.agent();
    let visitor = Visitor::of(&home);
    let file = |id: &str, index: usize, name: &str| {
        visitor.at(&format!("file?chat={}&message_id={id}&index={index}", agent.name)).query("name", name)
    };
    file("m1", 0, "../../sluice.toml").post("first").expect(200);
    file("m1", 1, "b.html").post(PAGE).expect(200);
    let served = file("m1", 1, "b.html").get();
    assert_eq!((served.expect(200), served.header("Content-Type")), (PAGE, "application/octet-stream"));
    assert_eq!(served.header("Content-Disposition"), "attachment");
    assert_mentions(served.header("Content-Security-Policy"), &["sandbox"]);
    file("m2", 0, "../sluice.db").get().expect(404);

    visitor.say(&agent.name, "", json!({ "message_id": "m1", "files": ["../../sluice.toml", "b.html"] }));
    let event = agent.event();
    assert!(event.meta["file_path"].contains("/state/files/"), "{event:?}");
    let chat_id = &event.meta["chat_id"];
    let paths = agent.call("download_attachment", json!({ "chat_id": chat_id, "message_id": "m1" })).unwrap();
    assert_eq!(paths.lines().map(|path| fs::read_to_string(path).unwrap()).collect::<Vec<_>>(), ["first", PAGE]);

    fs::write(home.user_path("project/plot é.svg"), "<svg/>").unwrap();
    agent.call("reply", json!({ "chat_id": chat_id, "text": "here", "files": ["plot é.svg"] })).unwrap();
    let post = &visitor.posts(&agent)[0];
    assert_eq!(post["files"], json!([{ "name": "plot é.svg", "size": 6 }]));
    let place = format!("file?chat={}&index=0&message_id={}", agent.name, post["message_id"].as_str().unwrap());
    assert_eq!(visitor.at(&place).query("name", "plot é.svg").get().expect(200), "<svg/>");
}

#[test]
fn a_message_that_cannot_be_sent_is_refused_with_its_cause() {
    let home = Home::new();
    let _hub = home.serve();
    let visitor = Visitor::of(&home);
    let cases = [
        (json!({ "chat": "api", "text": " " }), 400, "empty"),
        (json!({ "chat": "a\nb", "text": "hi" }), 400, "session's name"),
        (json!({ "chat": "api", "text": "x".repeat(300_000) }), 400, "256 KiB"),
        (json!({ "chat": "api", "text": "/use web" }), 400, "choose another"),
        (json!({ "chat": "api", "text": "hi", "files": ["a.txt"] }), 409, "not been uploaded"),
    ];
    for (mut draft, status, cause) in cases {
        draft["message_id"] = "m1".into();
        assert_mentions(visitor.at("chat").post(draft.to_string()).expect(status), &[cause]);
    }
    assert_eq!(visitor.get("summary")["chats"], json!([]));
}

#[test]
fn history_comes_in_pages_that_miss_nothing() {
    let home = Home::new();
    let mut agent = home.agent();
    let visitor = Visitor::of(&home);
    visitor.say(&agent.name, "0", json!({}));
    let event = agent.event();
    (1..55).for_each(|number| _ = agent.reply(&event, &number.to_string()).unwrap());

    let first = visitor.get(&format!("chat?chat={}", agent.name));
    let second = visitor.get(&format!("chat?chat={}&before={}", agent.name, first["next"]));
    let texts = [&first, &second].into_iter().flat_map(|page| items(&page["posts"])).map(|post| post["text"].clone());
    assert_eq!(texts.collect::<Vec<_>>(), (0..55).rev().map(|number| number.to_string()).collect::<Vec<_>>());
    assert_eq!(second["next"], Value::Null);
}

#[test]
fn another_sources_replies_can_come_to_the_console() {
    let home = Home::new();
    let mut agent = home.agent();
    let visitor = Visitor::of(&home);
    let alerts = "[sources.alerts]\npath = '/alerts'\nauth = 'none'\nreplies_to = 'console:operator'\n";
    home.edit("[sources.local]", &format!("{alerts}[sources.local]"));
    visitor.when("overview", |overview| overview["sources"][0]["name"] == "alerts");
    agent.answer(&home.anonymous().at("/alerts"), "restarted it").unwrap();
    assert_eq!(visitor.get("chat?chat=forwarded")["posts"][0]["text"], "restarted it");
}

#[test]
fn a_prompt_is_shown_whole_and_answered_once_by_an_approver() {
    let home = Home::new();
    let mut agent = home.agent();
    let visitor = Visitor::of(&home);
    let open = |count| visitor.when("summary", |summary| items(&summary["prompts"]).len() == count)["prompts"].take();
    let verdict = |prompt: &Value, behavior: &str| {
        visitor
            .at("verdict")
            .post(json!({ "id": prompt["id"], "code": prompt["code"], "behavior": behavior }).to_string())
    };
    let long = "x".repeat(20_000);
    agent.ask("abcde", &format!("{long}\u{202e}; rm -rf /"));
    let first = open(1)[0].take();
    assert_eq!(first["input_preview"], format!("{long}\\u{{202e}}; rm -rf /"));
    verdict(&first, "deny").expect(200);
    agent.expect_verdict("abcde", "deny");

    // The same code, for another command: the old button must not answer it.
    agent.ask("abcde", "ls");
    let second = open(1)[0].take();
    verdict(&first, "allow").expect(409);
    assert_eq!(visitor.get("summary")["closed"][0]["by"], "operator on console");

    home.edit("approvers = [\"operator\"]", "");
    open(0);
    assert_mentions(verdict(&second, "allow").expect(403), &["not an approver"]);
    home.assert_quiet(&mut agent);
}
