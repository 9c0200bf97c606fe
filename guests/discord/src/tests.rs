use crate::heartbeat::Heartbeat;
use crate::settings::describe;

#[test]
fn first_beats_are_spread_over_the_interval() {
    let waits: Vec<_> = (0..100).map(|_| Heartbeat::new(40_000).due_in_ms()).collect();
    assert!(waits.iter().all(|wait| *wait <= 40_000));
    assert!(waits.iter().any(|wait| *wait < 20_000) && waits.iter().any(|wait| *wait > 20_000));
}

#[test]
fn a_beat_waits_for_the_answer_to_the_last() {
    let mut heartbeat = Heartbeat::new(0);
    assert!(!heartbeat.is_missed() && heartbeat.take_turn());
    assert!(heartbeat.is_missed() && !heartbeat.take_turn());
    heartbeat.acknowledge();
    assert!(!heartbeat.is_missed() && heartbeat.take_turn());
}

#[test]
fn by_default_it_asks_only_for_discords_own_hosts() {
    let manifest = describe("work").unwrap();
    assert!(
        manifest.contains(r#"hosts = ["https://discord.com", "wss://*.discord.gg", "https://cdn.discordapp.com"]"#)
    );
    assert!(manifest.contains(r#"{ host = "*.discord.gg", field = "/d/token" }"#));
}
