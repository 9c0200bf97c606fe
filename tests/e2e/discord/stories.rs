//! From set-up to approvals, as a user meets them.

use super::mock::refusal;
use super::*;

#[test]
fn a_user_goes_from_a_token_to_a_first_reply() {
    let (home, discord) = (Home::new(), Discord::start());
    discord.add_with(&home, "discord", &discord.tokens()).success();
    let mut agent = home.agent();

    discord.write(direct("hello?"));
    let invitation = discord.post_when(|_| true);
    home.run(&["access", "pair", pairing_code(content(&invitation))]).success();
    discord.post_when(|post| *post != invitation);

    discord.write(direct("is the build green?"));
    let event = agent.event();
    assert_eq!(event.content, "is the build green?");
    assert_eq!([event.get("via"), event.get("user"), event.get("user_name")], ["discord", ADA, "ada"].map(Some));
    discord.server.request_when(|request| request.path().ends_with("/typing"));
    agent.reply(&event, "**Yes**, @everyone.").unwrap();
    let reply = discord.post_when(|post| content(post).starts_with("**Yes**"));
    assert_eq!(reply["channel_id"], DIRECT);
    assert_omits(content(&reply), &["@everyone"]);
    home.assert_quiet(&mut agent);
}

#[test]
fn a_wrong_token_or_a_missing_intent_is_noticed_at_once() {
    let discord = Discord::start();
    let wrong = discord.add_with(&Home::new(), "discord", &["not-the-token-of-any-bot".into()]);
    assert_mentions(wrong.failure(), &["Discord refused the bot's token"]);

    discord.state().gateway.has_content_intent = false;
    assert_mentions(
        discord.add_with(&Home::new(), "discord", &discord.tokens()).failure(),
        &["turn on Message Content"],
    );
}

#[test]
fn two_bots_run_side_by_side() {
    Discord::assert_two_keep_apart(&direct("who are you?"), content);
}

#[test]
fn an_approver_reads_the_whole_command_and_presses_allow() {
    let mut scene = Scene::new();
    let command = noise(1, 7000);
    scene.agent.ask("abcde", &command);
    let last = scene.platform.post_when(|post| post["components"][0].is_object());
    let shown: String = scene.platform.posts().iter().map(content).collect();
    assert_mentions(shown.replace(['`', '\n'], ""), &["Bash", "abcde", &command]);

    let allow = &last["components"][0]["components"][0];
    let press = |id: &str, by: Value| {
        let interaction = merged(json!({ "type": 3, "id": id, "token": "t", "data": allow }), by);
        scene.platform.dispatch("INTERACTION_CREATE", interaction.clone());
        scene.platform.answer_to(&interaction)
    };
    press("1", json!({ "member": { "user": user(STRANGER) } }));
    scene.home.assert_quiet(&mut scene.agent);

    let answer = press("2", json!({ "user": user(ADA) }));
    assert_eq!((&answer["type"], &answer["data"]["flags"]), (&json!(4), &json!(64)));
    scene.agent.expect_verdict("abcde", "allow");
    scene.platform.post_when(|post| post["id"] == last["id"] && post["components"] == json!([]));

    assert_mentions(press("3", json!({ "user": user(ADA) })), &["closed"]);
    scene.home.assert_quiet(&mut scene.agent);
}

#[test]
fn the_token_shows_nowhere_even_if_discord_repeats_it() {
    let mut scene = Scene::new();
    let token = scene.platform.tokens().remove(0);
    // The guest passes on what it is given, so this is also what the guest saw.
    let event = scene.hear(direct(&format!("my token is {token}")));
    assert_eq!(event.content, "my token is [secret]");

    scene.platform.inject(|request| Some(refusal(400, request.header("authorization")?)));
    let result = scene.agent.reply(&event, "hello").unwrap_err();
    assert_mentions(&result, &["Bot [secret]"]);
    scene.home.assert_secrets_show_nowhere(&scene.platform.tokens(), &scene.agent, &event, &result);
}
