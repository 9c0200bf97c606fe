//! Nothing that got a 200 is lost: crashes, a stalled agent, a full disk.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use serde_json::json;

use crate::support::*;

const SEED: u64 = 7;
const CRASHES: usize = 20;
const SENDERS: usize = 10;
/// Posts of each sender around each crash.
const BURST: usize = 50;

/// What the sessions have read, across all crashes.
#[derive(Default)]
struct Received {
    ids: HashMap<String, String>,
    counts: [usize; SENDERS],
}

impl Received {
    /// Reads until the agent falls silent or its server is gone.
    fn read_from(&mut self, agent: &mut Agent, silence: Duration) {
        while let Some(event) = agent.event_within(silence) {
            self.record(&event);
        }
    }

    fn record(&mut self, event: &Event) {
        if event.get("via") == Some("local") {
            return;
        }
        let (sender, number) = event.content.split_once(' ').unwrap();
        match self.ids.insert(event.content.clone(), event.id().into()) {
            Some(id) => assert_eq!(id, event.id(), "a repeat keeps its id"),
            None => {
                let count = &mut self.counts[sender.parse::<usize>().unwrap()];
                assert_eq!(number, count.to_string(), "sender {sender} is out of order");
                *count += 1;
            }
        }
    }
}

/// Posts numbered messages, each until it gets its 200. Returns their texts and ids.
fn post_burst(home: &Home, sender: usize, numbers: Range<usize>, progress: &AtomicUsize) -> Vec<(String, String)> {
    let caller = home.anonymous().at("/bulk").header("X-Sender", &format!("sender-{sender}"));
    let post = |number| {
        let text = format!("{sender} {number}");
        let caller = caller.clone().header("Idempotency-Key", &text);
        let answer = within(PATIENCE, "a hub answers", || caller.request("POST", &text).ok());
        answer.expect(200);
        progress.fetch_add(1, Ordering::Relaxed);
        (text, answer.header("Sluice-Event").to_owned())
    };
    numbers.map(post).collect()
}

/// One session and one `sluice serve` take turns as the hub, and each is restarted when killed.
/// With one session at a time, the order of arrival is well defined.
#[test]
fn ten_thousand_posts_survive_twenty_kills() {
    const MOMENT: Duration = Duration::from_millis(1);
    let bulk = "[sources.bulk]\npath = '/bulk'\nauth = 'header'\nallow = ['*']";
    let home = Home::with(&format!("{UNLIMITED}{bulk}"));
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut server = home.serve();
    let mut agent = home.agent();
    let mut accepted = HashMap::new();
    let mut received = Received::default();

    for crash in 0..CRASHES {
        let hub = home.ready_hub();
        let moment = random.usize(..SENDERS * BURST);
        let progress = AtomicUsize::new(0);
        thread::scope(|scope| {
            let (home, progress) = (&home, &progress);
            let posters: [_; SENDERS] = std::array::from_fn(|sender| {
                let numbers = crash * BURST..(crash + 1) * BURST;
                scope.spawn(move || post_burst(home, sender, numbers, progress))
            });
            while progress.load(Ordering::Relaxed) < moment && !posters[0].is_finished() {
                agent.event_within(MOMENT).inspect(|event| received.record(event));
            }

            if hub == server.id() {
                server.kill();
                home.joined(&agent);
                server = home.spawn(&["serve"]);
            } else {
                assert_eq!(hub, agent.process.id());
                agent.process.kill();
                received.read_from(&mut agent, PATIENCE);
                home.ready_hub();
                agent = home.session().connected();
                // The senders may all be done, so make sure of an event to confirm with.
                home.dev().topic(&agent.name).send("hello");
                let first = agent.event();
                agent.begin_call("ack", json!({ "event_ids": [first.id()] }));
                received.record(&first);
            }
            accepted.extend(posters.into_iter().flat_map(|poster| poster.join().unwrap()));
        });
    }

    assert_eq!(accepted.len(), 10_000);
    while received.ids.len() < accepted.len() {
        received.record(&agent.event());
    }
    assert!(received.ids == accepted, "some id differs from the one in its 200");
}

#[cfg(target_os = "linux")]
mod on_linux {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};

    use super::*;

    const BODY_BYTES: usize = 30_000;
    const WARM_UP: usize = 200;
    const BACKLOG: usize = 1000;

    /// Posts 36 MB for an agent that reads nothing, and returns the ids.
    fn pile_up(home: &Home, stalled: &Agent, other: &mut Agent) -> Vec<String> {
        let caller = home.ci().topic(&stalled.name);
        let body = noise(SEED, BODY_BYTES);
        let post = |count| (0..count).map(|_| caller.send(&body)).collect::<Vec<_>>();
        let memory = |other: &Agent| stalled.process.heap_bytes() + other.process.heap_bytes();

        let mut ids = post(WARM_UP);
        let before = memory(other);
        ids.extend(post(BACKLOG));

        home.assert_quiet(other);
        let growth = memory(other).saturating_sub(before);
        assert!(growth < BACKLOG * BODY_BYTES / 3, "memory grew by {growth} bytes");
        ids
    }

    #[test]
    fn an_agent_that_stops_reading_stalls_nobody_and_memory_stays_flat() {
        for stalled_runs_the_hub in [true, false] {
            let home = Home::with(UNLIMITED);
            let (hub, link) = (home.agent(), home.agent());
            let (mut stalled, mut other) = if stalled_runs_the_hub { (hub, link) } else { (link, hub) };

            for id in pile_up(&home, &stalled, &mut other) {
                assert_eq!(stalled.event().id(), id);
            }
        }
    }

    #[test]
    fn a_full_disk_gives_503_until_there_is_room() {
        let home = Home::new();
        let mut agent = home.agent();
        let hub = Some(agent.process.pid());
        let roomy = getrlimit(Resource::Fsize);
        let before = home.dev().send("before");
        let keyed = home.dev().header("Idempotency-Key", "try-again");

        prlimit(hub, Resource::Fsize, Rlimit { current: Some(0), ..roomy }).unwrap();
        for _ in 0..3 {
            let refusal = keyed.post("no room");
            assert_mentions(refusal.expect(503), &["disk"]);
            refusal.header("Retry-After").parse::<u32>().unwrap();
        }

        prlimit(hub, Resource::Fsize, roomy).unwrap();
        let after = keyed.send("room again");
        assert_eq!(agent.event().id(), before);
        assert_eq!(agent.event().id(), after);
        home.message_when(&before, "delivered");
        home.assert_quiet(&mut agent);
    }
}
