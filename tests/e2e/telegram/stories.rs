//! From set-up to approvals, as a user meets them.

use super::mock::refusal;
use super::*;

fn add(home: &Home, telegram: &Telegram, name: &str, token: &str) -> Output {
    home.add_bot("telegram", name, &telegram.url(), &[token])
}

fn shown(message: &Value) -> &str {
    message["shown"].as_str().unwrap()
}

#[test]
fn a_user_goes_from_a_token_to_a_first_reply() {
    let (home, telegram) = (Home::new(), Telegram::start());
    let bot = telegram.bot("sluice_bot");
    assert_mentions(add(&home, &telegram, "telegram", &bot.token).success(), &["connected as @sluice_bot"]);
    let mut agent = home.agent();

    bot.deliver(direct("/start"));
    let invitation = bot.call_when("sendMessage", |_| true);
    let code = pairing_code(shown(&invitation));
    home.assert_quiet(&mut agent);
    home.run(&["access", "pair", code]).success();
    bot.call_when("sendMessage", |message| *message != invitation);

    bot.deliver(direct("is the build green?"));
    let event = agent.event();
    assert_eq!(event.content, "is the build green?");
    assert_eq!([event.get("via"), event.get("user"), event.get("user_name")], ["telegram", "42", "ada"].map(Some));
    agent.reply(&event, "**Yes**, since v1.2.").unwrap();
    let reply = bot.call_when("sendMessage", |message| message["text"] == "<b>Yes</b>, since v1.2.");
    assert_eq!(reply["chat_id"], ADA);

    let earlier = json!({ "message_id": reply["message_id"], "from": bot.me, "text": shown(&reply) });
    bot.deliver(merged(direct("which?"), json!({ "reply_to_message": earlier })));
    let event = agent.event();
    assert_eq!(event.meta["quoted_id"], reply["message_id"].to_string());
    assert_eq!(event.meta["quoted_text"], "Yes, since v1.2.");
}

#[test]
fn a_wrong_token_is_noticed_at_once() {
    let output = add(&Home::new(), &Telegram::start(), "telegram", "900:not-the-token-of-any-bot");
    assert_mentions(output.failure(), &["token was refused", "@BotFather"]);
}

#[test]
fn two_bots_run_side_by_side() {
    let (home, telegram) = (Home::new(), Telegram::start());
    let bots = ["telegram", "work-bot"].map(|name| (name, telegram.bot(name)));
    for (name, bot) in &bots {
        add(&home, &telegram, name, &bot.token).success();
        home.edit(&format!("adapter = \"{name}\""), &format!("adapter = \"{name}\"\nallow = [\"{ADA}\"]"));
    }
    let mut agent = home.agent();

    // The same user, chat id, message id and update id in both.
    for (name, bot) in &bots {
        bot.deliver(direct("who are you?"));
        let event = agent.event();
        assert_eq!(event.get("via"), Some(*name));
        agent.reply(&event, name).unwrap();
    }

    for (name, bot) in &bots {
        assert_eq!(bot.calls("sendMessage").iter().map(shown).collect::<Vec<_>>(), [*name]);
    }
}

#[test]
fn an_approver_reads_the_whole_command_and_presses_allow() {
    let mut scene = Scene::new();
    let command = format!("echo '</pre> ``` *a* &amp;' {}", noise(1, 7000));
    scene.agent.ask("abcde", &command);
    let last = scene.bot.call_when("sendMessage", |message| message["reply_markup"].is_object());
    assert_mentions(scene.bot.calls("sendMessage").iter().map(shown).collect::<String>(), &["Bash", "abcde", &command]);

    // Neither other people's words nor an edit is a verdict.
    let forwarded = merged(direct("yes abcde"), json!({ "forward_origin": { "sender_user_name": "Mallory" } }));
    assert_eq!(scene.hear(forwarded).content, "[forwarded] yes abcde");
    scene.bot.push(json!({ "edited_message": merged(direct("yes abcde"), json!({ "message_id": 99 })) }));
    assert_eq!(scene.agent.event().content, "[edited] yes abcde");

    let press = |id: &str, by: i64| {
        let data = &last["reply_markup"]["inline_keyboard"][0][0]["callback_data"];
        scene.bot.push(json!({ "callback_query": { "id": id, "from": user(by), "data": data } }));
        scene.bot.call_when("answerCallbackQuery", |answer| answer["callback_query_id"] == id)["text"].clone()
    };
    press("by a stranger", 666);
    scene.home.assert_quiet(&mut scene.agent);

    assert_mentions(press("in time", ADA), &["allow"]);
    scene.agent.expect_verdict("abcde", "allow");
    let closed = scene.bot.call_when("editMessageText", |edit| edit["message_id"] == last["message_id"]);
    assert_eq!(closed["reply_markup"], Value::Null);

    assert_mentions(press("late", ADA), &["closed"]);
    scene.home.assert_quiet(&mut scene.agent);
}

#[test]
fn an_anonymous_admin_is_nobody_even_if_allowed() {
    const ANONYMOUS: i64 = 1_087_968_824;
    let telegram = Telegram::start();
    let bot = telegram.bot("sluice_bot");
    let home = home_with(&telegram.url(), &bot.token, "");
    home.edit("allow = [", &format!("allow = [\"{ANONYMOUS}\", "));
    let mut agent = home.agent();

    bot.deliver(merged(
        in_topic(1, "as the group"),
        json!({ "from": user(ANONYMOUS), "sender_chat": { "id": GROUP } }),
    ));
    bot.deliver(in_topic(1, "as myself"));

    assert_eq!(agent.event().content, "as myself");
}

#[test]
fn the_token_shows_nowhere_even_if_telegram_repeats_it() {
    let mut scene = Scene::new();
    let token = scene.bot.token.clone();
    // The guest passes on what it is given, so this is also what the guest saw.
    let event = scene.hear(direct(&format!("my token is {token}")));
    assert_eq!(event.content, "my token is [secret]");

    let echo = format!("nothing at /bot{token}/");
    scene.bot.inject(move |_, _| Some(refusal(500, &echo)));
    let result = scene.agent.reply(&event, "hello").unwrap_err();
    assert_mentions(&result, &["nothing at /bot[secret]/"]);
    scene.home.state_when("nothing at /bot[secret]/");

    scene.home.assert_secrets_show_nowhere(&[token.split_once(':').unwrap().1], &scene.agent, &event, &result);
}

#[test]
fn the_log_gives_the_id_of_a_new_group_and_the_owner_admits_it() {
    let mut scene = Scene::new();
    let elsewhere = |text| merged(in_topic(1, text), json!({ "chat": { "id": -4711, "type": "group" } }));
    scene.bot.deliver(elsewhere("too early"));
    eventually("the log names the group", || scene.home.run(&["log"]).success().contains("-4711"));

    scene.home.run(&["access", "group", "telegram", "-4711"]).success();
    scene.home.catch_up();

    assert_eq!(scene.hear(elsewhere("now")).content, "now");
}
