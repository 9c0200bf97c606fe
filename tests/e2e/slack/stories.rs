//! From set-up to approvals, as a user meets them.

use super::mock::{envelope, refusal};
use super::*;

#[test]
fn a_user_goes_from_two_tokens_to_a_first_reply() {
    let (home, slack) = (Home::new(), Slack::start());
    slack.add_with(&home, "slack", &slack.tokens()).success();
    let mut agent = home.agent();

    slack.write(direct("hello?"));
    let invitation = slack.post_when(|_| true);
    home.run(&["access", "pair", pairing_code(text(&invitation))]).success();
    slack.post_when(|post| *post != invitation);

    slack.write(direct("is <https://ci.example/1?a&amp;b|the build> green?"));
    let event = agent.event();
    assert_eq!(event.content, "is [the build](https://ci.example/1?a&b) green?");
    assert_eq!([event.get("via"), event.get("user"), event.get("user_name")], ["slack", ADA, "ada"].map(Some));
    agent.reply(&event, "**Yes**, <!channel>.").unwrap();
    let reply = slack.post_when(|post| text(post) == "*Yes*, &lt;!channel&gt;.");
    assert_eq!((&reply["channel"], &reply["unfurl_links"]), (&json!(DIRECT), &json!("false")));
}

#[test]
fn a_wrong_token_is_named_at_once() {
    let slack = Slack::start();
    let [app, bot] = slack.tokens().try_into().unwrap();
    let swapped = slack.add_with(&Home::new(), "slack", &[bot, app.clone()]);
    assert_mentions(swapped.failure(), &["refused the app-level token (xapp-…): not_allowed_token_type"]);

    let wrong = slack.add_with(&Home::new(), "slack", &[app, "not-the-token-of-any-bot".into()]);
    assert_mentions(wrong.failure(), &["refused the bot token (xoxb-…): invalid_auth"]);
}

#[test]
fn two_bots_run_side_by_side() {
    Slack::assert_two_keep_apart(&direct("who are you?"), text);
}

#[test]
fn an_approver_reads_the_whole_command_and_presses_allow() {
    let mut scene = Scene::new();
    let command = noise(1, 7000);
    scene.agent.ask("abcde", &command);
    let last = scene.platform.post_when(|post| post["blocks"].is_array());
    assert_eq!(last["blocks"][0]["text"]["text"], last["text"]);
    let shown: String = scene.platform.posts().iter().map(text).collect();
    assert_mentions(shown.replace(['`', '\n'], ""), &["Bash", "abcde", &command]);

    let press = |by: &str| {
        let (earlier, allow) = (scene.platform.calls("chat.postEphemeral").len(), &last["blocks"][1]["elements"][0]);
        let press =
            json!({ "type": "block_actions", "user": { "id": by }, "channel": { "id": DIRECT }, "actions": [allow] });
        scene.platform.deliver(&envelope("interactive", press));
        within(PATIENCE, "the press is answered", || scene.platform.calls("chat.postEphemeral").get(earlier).cloned())
    };
    assert_eq!(press(STRANGER)["user"], STRANGER);
    scene.home.assert_quiet(&mut scene.agent);

    press(ADA);
    scene.agent.expect_verdict("abcde", "allow");
    scene.platform.post_when(|post| post["ts"] == last["ts"] && post["blocks"] == json!([]));

    assert_mentions(press(ADA), &["closed"]);
    scene.home.assert_quiet(&mut scene.agent);
}

#[test]
fn the_tokens_show_nowhere_even_if_slack_repeats_them() {
    let mut scene = Scene::new();
    // The guest passes on what it is given, so this is also what the guest saw.
    let event = scene.hear(direct(&scene.platform.tokens().join(" and ")));
    assert_eq!(event.content, "[secret] and [secret]");

    scene.platform.inject(|request| Some(refusal(request.header("authorization")?)));
    let result = scene.agent.reply(&event, "hello").unwrap_err();
    assert_mentions(&result, &["Bearer [secret]"]);
    drop(scene.platform.take_socket());
    scene.home.state_when("Bearer [secret]");
    scene.home.assert_secrets_show_nowhere(&scene.platform.tokens(), &scene.agent, &event, &result);
}
