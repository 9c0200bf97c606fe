//! The bundled filters. Neither is granted any network.

use serde_json::json;

use super::*;

/// A body with a NUL would be refused before any guest saw it.
fn as_text(body: &str) -> String {
    body.replace('\0', "")
}

/// A guest that cannot read its input holds or drops it with a reason of its own, and does not crash.
#[track_caller]
pub fn outcome(home: &Home, caller: &Caller, body: &str) -> String {
    let response = caller.post(as_text(body));
    response.expect(200);
    let (id, outcome) = (response.header("Sluice-Event"), response.header("Sluice-Outcome"));
    if outcome == "held" {
        let reason = "select reason from event where id = ?";
        let reason: String = home.database().query_row(reason, [id], |row| row.get(0)).unwrap();
        assert!(!["wasm", "panic", "timed out", "limit"].iter().any(|word| reason.contains(word)), "{reason}: {body}");
    }
    outcome.into()
}

/// Guests may be slow on a busy machine, but must end.
fn patient(guest: &str) -> String {
    format!("[guests.{guest}]\ntimeout_ms = {}\n", PATIENCE.as_millis() / 2)
}

pub fn source(name: &str, guest: &str) -> String {
    format!("[sources.{name}]\npath = '/{name}'\nauth = 'none'\nallow = ['*']\n{guest}\n{}", patient(name))
}

#[test]
fn redact_and_jq_take_any_text() {
    let filters = ["redact", "jq"].map(|name| source(name, &format!("filters = ['{name}']"))).concat();
    let home = Home::with(&format!("{UNLIMITED}{filters}config.program = '.level // empty'"));
    let (mut agent, mut spoiler) = (home.agent(), Spoiler::new());
    let key =
        ["BEGIN", "END"].map(|word| format!("-----{word} PRIVATE KEY-----")).join(&format!("\\n{}\\n", noise(1, 64)));
    let leaks = [key, format!("Authorization: Bearer {}", noise(2, 30)), format!("db://me:{}@db", noise(3, 12))];
    let good = json!({ "level": { "of": 1 }, "leaks": leaks });
    let token = format!("ghp_{}", noise(4, 36));

    let outcomes = (0..cases()).map(|_| {
        let text = spoiler.line(&good);
        let id = home.anonymous().at("/redact").send(&as_text(&format!("{text} {token}")));
        assert_omits(event_where(&mut agent, |event| event.id() == id).content, &[&token]);
        outcome(&home, &home.anonymous().at("/jq"), &text)
    });

    assert_reached(outcomes, &["accepted", "dropped", "held"].map(String::from));
    assert_unharmed(&home, &mut agent);
}
