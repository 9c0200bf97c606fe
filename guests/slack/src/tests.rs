use crate::mrkdwn::{escape, to_markdown};
use crate::settings::describe;

#[test]
fn links_and_mentions_are_spelled_out() {
    let cases = [
        ("<@UBOT> ask <@U1>, <@U2|bo> or <!subteam^S1|@ops>", " ask @U1, @bo or @ops"),
        ("<!here> in <#C1|dev> and <#C2|>", "@here in #dev and #C2"),
        ("<https://a.example/?x&amp;y> <https://a.example|a|b>", "https://a.example/?x&y [a|b](https://a.example)"),
        ("<http://main.rs|main.rs> <mailto:a@b.example|a@b.example>", "main.rs a@b.example"),
        ("<> <é> <open", " é <open"),
    ];
    for (mrkdwn, markdown) in cases {
        assert_eq!(to_markdown(mrkdwn, Some("UBOT")), markdown);
    }
}

#[test]
fn escaped_text_comes_back_as_it_was() {
    let pieces = ["<", ">", "&", "lt;", "amp;", "@UBOT", "|", "é"];
    for number in 0..8usize.pow(4) {
        let text: String = (0..4).map(|place| pieces[number >> (3 * place) & 7]).collect();
        assert_eq!(to_markdown(&escape(&text), Some("UBOT")), text);
    }
}

#[test]
fn by_default_it_asks_only_for_slacks_own_hosts() {
    let manifest = describe("work").unwrap();
    assert!(manifest.contains(r#"hosts = ["https://slack.com", "wss://*.slack.com", "https://files.slack.com"]"#));
    assert!(manifest.contains(r#"WORK_APP_TOKEN = { host = "slack.com", under = "/api/apps.connections.open""#));
    assert!(manifest.contains(r#"{ host = "files.slack.com", under = "/files-pri/""#));
}
