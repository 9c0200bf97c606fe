//! Events that Discord itself sent.

use super::*;
use crate::support::mock::Answer;

const RECORDED_BOT: &str = "1457469483726668048";
const RECORDED_ROLE: &str = "1457473602180878604";
const RECORDED_USER: &str = "1033044521375764530";
const RECORDED_CHANNEL: &str = "1457510428359004343";

#[test]
#[ignore = "needs SLUICE_PAYLOADS"]
fn every_sample_makes_the_right_event_or_none() {
    let (samples, discord) = (samples("discord"), Discord::start());
    discord.state().gateway.bot["id"] = RECORDED_BOT.into();
    let sample = |wanted: &str| samples.iter().find(|(name, _)| name == wanted).unwrap().1.clone();
    let thread = sample("THREAD_CREATE.default");
    discord.inject(move |request| request.path().ends_with(thread["id"].as_str()?).then(|| Answer::json(200, &thread)));
    let mut scene = Scene::on(discord, |home| {
        home.edit(&format!("allow = [\"{ADA}\"]"), "allow = [\"*\"]");
        home.edit(
            &format!("groups.{CHANNEL}]\nmention = true"),
            &format!("groups.{RECORDED_CHANNEL}]\nmention = false"),
        );
    });
    let roles = json!([{ "id": RECORDED_ROLE, "tags": { "bot_id": RECORDED_BOT } }]);
    scene.platform.dispatch("GUILD_CREATE", json!({ "roles": roles }));

    for (name, event) in &samples {
        scene.platform.dispatch(kind_of(name), event.clone());
    }
    scene.platform.write(direct("the end"));

    // The two samples from the thread are the same message.
    let [in_thread, mention, by_role] = ["Hey", "Hey", "AI Still there?"].map(|content| scene.expect(content));
    scene.expect("the end");
    for event in [&in_thread, &mention, &by_role] {
        let facts = ["user", "user_name", "group"].map(|key| event.get(key));
        assert_eq!(facts, [RECORDED_USER, "testuser2384", RECORDED_CHANNEL].map(Some));
    }
    assert_eq!(mention.meta["chat_id"], by_role.meta["chat_id"]);
    assert_ne!(mention.meta["chat_id"], in_thread.meta["chat_id"]);
    assert_eq!(scene.platform.answer_to(&sample("INTERACTION_CREATE.dm-button"))["type"], 4);
}
