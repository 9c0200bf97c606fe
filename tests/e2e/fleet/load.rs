//! Many events: through failures.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;

use super::*;

const SENDERS: usize = 8;
/// Of each session. The first three are a pool.
const TOPICS: [&str; 6] = ["jobs", "jobs", "jobs", "web", "api", "ops"];
const LONG_PATIENCE: Duration = Duration::from_secs(180);

/// The id that each numbered event was accepted under.
type Accepted = Mutex<BTreeMap<usize, String>>;
/// Each event that a session heard, with that session's number.
type Heard = Arc<Mutex<Vec<(usize, Event)>>>;

fn topic_of(number: usize) -> &'static str {
    TOPICS[number % TOPICS.len()]
}

/// Posts each event until it is accepted, as a webhook's sender does.
fn post(sender: &Caller, numbers: Range<usize>, accepted: &Accepted) {
    let numbers = Mutex::new(numbers);
    let post_some = || {
        for number in std::iter::from_fn(|| numbers.lock().next()) {
            let text = number.to_string();
            let sender = sender.clone().topic(topic_of(number)).header("Idempotency-Key", &text);
            let answer = within(PATIENCE, "the hub accepts it", || {
                sender.request("POST", &text).ok().filter(|answer| answer.status == 200)
            });
            accepted.lock().insert(number, answer.header("Sluice-Event").into());
        }
    };
    thread::scope(|scope| (0..SENDERS).for_each(|_| _ = scope.spawn(post_some)));
}

/// An agent that reads and acks on a thread of its own, until it is killed.
struct Reader {
    killed: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Reader {
    fn start(fleet: &Fleet, home: &Home, number: usize, heard: &Heard) -> Self {
        let is_pooled = TOPICS[number] == "jobs";
        let mut agent = home.session().topic(TOPICS[number]).env("SLUICE_POOL", is_pooled.to_string()).connected();
        fleet.hub.joined(&agent);
        let (killed, heard) = (Arc::new(AtomicBool::new(false)), heard.clone());
        let is_killed = killed.clone();
        let thread = thread::spawn(move || {
            while !is_killed.load(SeqCst) {
                let Some(event) = agent.event_within(Duration::from_millis(50)) else { continue };
                if event.get("confirm").is_some() {
                    let _ = agent.ack(event.id());
                }
                heard.lock().push((number, event));
            }
            agent.process.kill();
            // What its link had written has reached the agent.
            heard.lock().extend(std::iter::from_fn(|| agent.event_within(PATIENCE)).map(|event| (number, event)));
        });
        Self { killed, thread: Some(thread) }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.killed.store(true, SeqCst);
        let ended = self.thread.take().unwrap().join();
        assert!(ended.is_ok() || thread::panicking());
    }
}

#[test]
#[ignore = "needs nats-server"]
fn ten_thousand_events_survive_the_death_of_each_server_the_hub_and_a_session() {
    const ROUND: usize = 2000;
    let mut fleet = Fleet::of(Cluster::start(3), Home::with(UNLIMITED), "timeout_seconds = 12");
    let homes = ["alice", "bob", "alice", "bob", "alice", "bob"].map(|user| fleet.home_of(user));
    let (sender, accepted, heard) = (fleet.hub.ci(), Accepted::default(), Heard::default());
    let mut readers: Vec<_> = (0..6).map(|number| Reader::start(&fleet, &homes[number], number, &heard)).collect();

    for round in 0..5 {
        thread::scope(|scope| {
            scope.spawn(|| post(&sender, round * ROUND..(round + 1) * ROUND, &accepted));
            within(LONG_PATIENCE, "events flow", || (heard.lock().len() > round * ROUND + ROUND / 10).then_some(()));
            match round {
                0..3 => fleet.cluster.nodes[round].restart(),
                3 => fleet.restart_hub(),
                _ => drop(readers.pop()),
            }
        });
    }
    readers.push(Reader::start(&fleet, &homes[5], 5, &heard));
    within(LONG_PATIENCE, "all is delivered", || {
        let queue = &fleet.hub.status()["queue"];
        (queue["waiting"] == 0 && queue["offered"] == 0).then_some(())
    });
    drop(readers);

    let (accepted, heard) = (accepted.into_inner(), heard.lock());
    let mut copies = BTreeMap::<usize, Vec<&Event>>::new();
    let mut shares = [0; 6];
    for (session, event) in heard.iter().filter(|(_, event)| event.get("via") != Some("sluice")) {
        let number = event.content.parse().unwrap();
        assert_eq!((event.id(), topic_of(number)), (accepted[&number].as_str(), TOPICS[*session]));
        copies.entry(number).or_default().push(event);
        shares[*session] += 1;
    }
    assert_eq!((accepted.len(), copies.len()), (10_000, 10_000));
    for copies in copies.values() {
        assert!(copies.iter().filter(|copy| copy.get("redelivered").is_none()).count() <= 1, "{copies:?}");
    }
    eprintln!("heard by each session: {shares:?}; repeats: {}", shares.iter().sum::<usize>() - copies.len());
}
