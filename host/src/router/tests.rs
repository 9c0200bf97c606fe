//! The router's rules, over seeded runs of sessions that come, go, stall and answer.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::*;
use crate::clock::{HOUR, MINUTE};
use crate::wire::Remote;

const TOPICS: [&str; 3] = ["repo:a/b@main", "repo:a/b@fix", "deploy"];
const SUBSCRIPTIONS: [&str; 4] = ["repo:a/b@main", "repo:a/b@fix", "deploy", "*"];
const BUDGET: Delivery = Delivery { events_per_minute: 5, bytes_per_hour: 2000, confirm: true };
const UNLIMITED: Delivery = Delivery { events_per_minute: 0, bytes_per_hour: 0, confirm: true };

/// Sessions are picked by their position among those that are open.
#[derive(Clone, Debug)]
enum Step {
    Post { topic: Option<usize>, chat: Option<ChatId>, class: Class, bytes: u32 },
    Start { subscription: usize },
    Join { subscription: usize },
    Break(usize),
    End(usize),
    Write(usize),
    Ack(usize),
    Inbox(usize),
    Wait(Millis),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let class = prop::sample::select(&[Class::Ordinary, Class::Ordinary, Class::Urgent, Class::Exempt][..]);
    let post = (prop::option::of(0..TOPICS.len()), prop::option::weighted(0.3, 0..2u64), class, 1..400u32);
    let step = prop_oneof![
        8 => post.prop_map(|(topic, chat, class, bytes)| Step::Post { topic, chat, class, bytes }),
        2 => (0..SUBSCRIPTIONS.len()).prop_map(|subscription| Step::Start { subscription }),
        1 => (0..SUBSCRIPTIONS.len()).prop_map(|subscription| Step::Join { subscription }),
        1 => any::<usize>().prop_map(Step::End),
        4 => any::<usize>().prop_map(Step::Write),
        2 => any::<usize>().prop_map(Step::Ack),
        1 => any::<usize>().prop_map(Step::Inbox),
        2 => (0..25 * SECOND).prop_map(Step::Wait),
    ];
    prop::collection::vec(step, 0..120)
}

#[derive(Default)]
struct Agent {
    subscription: &'static str,
    unwritten: Vec<EventId>,
    to_ack: Vec<EventId>,
    confirmed: bool,
}

struct Pushed {
    at: Millis,
    session: SessionId,
    id: EventId,
    confirm: bool,
    repeat: bool,
}

#[derive(Default)]
struct World {
    router: Router,
    now: Millis,
    agents: BTreeMap<SessionId, Agent>,
    subscriptions: BTreeMap<SessionId, &'static str>,
    posted: BTreeMap<EventId, Ticket>,
    pushes: Vec<Pushed>,
    digests: Vec<(Millis, SessionId)>,
}

impl World {
    fn new(limits: Delivery) -> Self {
        let mut world = Self { now: HOUR, ..Self::default() };
        world.router.set_limits(limits);
        world
    }

    fn after(limits: Delivery, steps: &[Step]) -> Self {
        let mut world = Self::new(limits);
        steps.iter().for_each(|step| world.take(step));
        world
    }

    fn take(&mut self, step: &Step) {
        self.now += 1;
        let pick = |position: usize| self.agents.keys().nth(position % self.agents.len().max(1)).copied();
        match *step {
            Step::Post { topic, chat, class, bytes } => {
                _ = self.post(topic.map(|topic| TOPICS[topic]), chat, class, bytes)
            }
            Step::Start { subscription } => _ = self.start(SUBSCRIPTIONS[subscription]),
            Step::Join { subscription } => _ = self.join_pool(SUBSCRIPTIONS[subscription]),
            Step::Break(position) => pick(position).into_iter().for_each(|session| self.reconnect(session)),
            Step::End(position) => pick(position).into_iter().for_each(|session| self.end(session)),
            Step::Write(position) => pick(position).into_iter().for_each(|session| self.write(session)),
            Step::Ack(position) => pick(position).into_iter().for_each(|session| self.ack(session)),
            Step::Inbox(position) => pick(position).into_iter().for_each(|session| self.inbox(session)),
            Step::Wait(span) => self.now += span,
        }
        self.advance();
    }

    fn post(&mut self, topic: Option<&str>, chat: Option<ChatId>, class: Class, bytes: u32) -> EventId {
        let id = self.posted.len() as EventId + 1;
        let ticket = self.router.ticket(
            Route { pinned: None, source: "s".into(), topic: topic.map(Into::into), chat, class },
            bytes,
            false,
        );
        self.posted.insert(id, ticket.clone());
        self.router.enqueue(id, ticket);
        self.advance();
        id
    }

    fn start(&mut self, subscription: &'static str) -> SessionId {
        self.attach(subscription, SessionInfo::default())
    }

    fn join_pool(&mut self, subscription: &'static str) -> SessionId {
        self.attach(subscription, SessionInfo { pool: true, ..SessionInfo::default() })
    }

    fn attach(&mut self, subscription: &'static str, rest: SessionInfo) -> SessionId {
        let id = self.subscriptions.len() as SessionId + 1;
        self.now += 1;
        self.subscriptions.insert(id, subscription);
        self.agents.insert(id, Agent { subscription, ..Agent::default() });
        let info = SessionInfo { id, topics: vec![subscription.into()], listening: true, ..rest };
        self.router.attach(info, self.now);
        self.advance();
        id
    }

    /// Whatever was on its way to the link is lost.
    fn reconnect(&mut self, session: SessionId) {
        self.router.lose(session, self.now + MINUTE);
        self.advance();
        let agent = self.agents.get_mut(&session).unwrap();
        let lost = std::mem::take(&mut agent.unwritten);
        agent.to_ack.retain(|id| !lost.contains(id));
        self.router.regain(session, self.now);
        self.router.attach(self.router.sessions[&session].standing.info.clone(), self.now);
    }

    /// Has every agent write and ack until nothing more is sent.
    fn settle(&mut self) {
        while self.agents.values().any(|agent| agent.unwritten.len() + agent.to_ack.len() > 0) {
            self.agents.keys().copied().collect::<Vec<_>>().into_iter().for_each(|session| self.ack(session));
            self.advance();
        }
    }

    fn shares(&self, members: &[SessionId], events: &[EventId]) -> Vec<usize> {
        let share = |member| events.iter().filter(|&&id| self.pushed_to(id) == [member]).count();
        members.iter().copied().map(share).collect()
    }

    fn end(&mut self, session: SessionId) {
        self.agents.remove(&session);
        self.router.end(session);
    }

    fn write(&mut self, session: SessionId) {
        let written = std::mem::take(&mut self.agents.get_mut(&session).unwrap().unwritten);
        self.router.written(session, &written, self.now);
    }

    fn ack(&mut self, session: SessionId) {
        self.write(session);
        let agent = self.agents.get_mut(&session).unwrap();
        let Some(latest) = agent.to_ack.pop() else { return };
        agent.confirmed = true;
        agent.unwritten.extend(self.router.acknowledge(session, &[latest], self.now).claimed);
    }

    fn inbox(&mut self, session: SessionId) {
        let (taken, _) = self.router.take_inbox(session, self.now, |_| true);
        let agent = self.agents.get_mut(&session).unwrap();
        agent.to_ack.retain(|id| taken.iter().all(|(other, _)| other != id));
        agent.unwritten.extend(taken.into_iter().map(|(id, _)| id));
    }

    fn advance(&mut self) {
        for action in self.router.advance(self.now) {
            match action {
                Action::Push { session, id, confirm, repeat } => {
                    let agent = self.agents.get_mut(&session).unwrap();
                    assert_eq!(confirm, !agent.confirmed, "only an unconfirmed session is asked to confirm");
                    agent.unwritten.push(id);
                    agent.to_ack.extend(confirm.then_some(id));
                    self.pushes.push(Pushed { at: self.now, session, id, confirm, repeat });
                }
                Action::Digest { session, counts } => {
                    assert_eq!(counts["s"], self.router.sessions[&session].set_aside.len());
                    self.digests.push((self.now, session));
                }
            }
        }
    }

    fn delivered(&self) -> Vec<EventId> {
        let delivered = self.router.marks.iter().filter_map(|mark| match mark {
            Mark::Delivered { id, .. } => Some(*id),
            _ => None,
        });
        delivered.collect()
    }

    fn pushed_to(&self, id: EventId) -> Vec<SessionId> {
        self.pushes.iter().filter(|push| push.id == id).map(|push| push.session).collect()
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn every_event_is_delivered_exactly_once(steps in steps()) {
        let mut world = World::new(BUDGET);
        for step in &steps {
            world.take(step);
            prop_assert_eq!(world.delivered().len() + world.router.waiting() + world.router.offers(), world.posted.len());
        }
        world.agents.keys().copied().collect::<Vec<_>>().into_iter().for_each(|session| world.end(session));
        let last = world.start("*");
        world.inbox(last);
        world.write(last);
        let mut delivered = world.delivered();
        delivered.sort();
        prop_assert_eq!(delivered, world.posted.into_keys().collect::<Vec<_>>());
    }

    #[test]
    fn a_repeat_is_marked_and_no_session_is_offered_an_event_twice(steps in steps()) {
        let mut earlier = BTreeSet::<(EventId, SessionId, bool)>::new();
        for push in World::after(BUDGET, &steps).pushes {
            prop_assert!(push.repeat || earlier.iter().all(|&(id, ..)| id != push.id));
            prop_assert!(earlier.insert((push.id, push.session, push.confirm)));
        }
    }

    #[test]
    fn no_window_holds_more_than_the_budget(steps in steps()) {
        let world = World::after(BUDGET, &steps);
        for last in world.pushes.iter().filter(|push| world.posted[&push.id].route.class != Class::Exempt) {
            let within = |span: Millis| {
                let same = world.pushes.iter().filter(move |push| push.session == last.session && push.at <= last.at && push.at + span > last.at);
                same.map(|push| &world.posted[&push.id]).filter(|ticket| ticket.route.class != Class::Exempt)
            };
            prop_assert!(within(MINUTE).count() <= 5);
            prop_assert!(within(MINUTE).filter(|ticket| ticket.route.class == Class::Ordinary).count() <= 4);
            prop_assert!(within(HOUR).map(|ticket| ticket.bytes).sum::<u32>() <= 2000);
        }
        for (position, (at, session)) in world.digests.iter().enumerate() {
            prop_assert!(world.digests[..position].iter().all(|(before, other)| other != session || before + MINUTE <= *at));
        }
    }

    #[test]
    fn a_topic_goes_to_the_closest_subscriber_or_waits(steps in steps(), topic in prop::sample::select(&TOPICS[..])) {
        let mut world = World::after(BUDGET, &steps);
        let closest = world.agents.values().filter_map(|agent| topic::closeness(agent.subscription, topic)).max();
        let id = world.post(Some(topic), None, Class::Exempt, 1);
        let reached: Vec<_> = world.pushed_to(id).iter().map(|to| topic::closeness(world.subscriptions[to], topic)).collect();
        prop_assert_eq!(reached, closest.map(Some).into_iter().collect::<Vec<_>>());
    }

    #[test]
    fn a_confirmed_session_comes_before_an_unconfirmed_one(steps in steps()) {
        let mut world = World::after(UNLIMITED, &steps);
        world.agents.keys().copied().collect::<Vec<_>>().into_iter().for_each(|session| world.write(session));
        world.start("*");
        let id = world.post(None, None, Class::Ordinary, 1);
        let push = world.pushes.iter().find(|push| push.id == id).unwrap();
        prop_assert_eq!(push.confirm, world.agents.values().all(|agent| !agent.confirmed));
    }

    #[test]
    fn one_session_gets_new_events_in_order(steps in steps()) {
        let mut world = World::new(UNLIMITED);
        steps.iter().filter(|step| matches!(step, Step::Post { .. })).for_each(|step| world.take(step));
        world.start("*");
        prop_assert!(world.pushes.iter().map(|push| push.id).eq(world.posted.into_keys()));
    }

    #[test]
    fn a_break_loses_nothing(steps in steps(), breaks in prop::collection::vec((0..120usize, any::<usize>()), 1..8)) {
        let mut steps = steps;
        breaks.into_iter().for_each(|(at, session)| steps.insert(at.min(steps.len()), Step::Break(session)));
        let mut world = World::after(UNLIMITED, &steps);
        world.start("*");
        world.settle();
        let mut delivered = world.delivered();
        delivered.sort();
        prop_assert_eq!(delivered, world.posted.into_keys().collect::<Vec<_>>());
    }

    #[test]
    fn a_pool_shares_each_topic_evenly(size in 1..6usize, topics in prop::collection::vec(0..2usize, 0..80)) {
        let mut world = World::new(UNLIMITED);
        let subscriptions = ["build", "deploy"];
        let members: Vec<_> = (0..size).map(|_| world.join_pool("build")).collect();
        for member in &members {
            world.router.sessions.get_mut(member).unwrap().standing.info.topics = subscriptions.map(Into::into).into();
        }
        let mut posted = [Vec::new(), Vec::new()];
        for topic in topics {
            posted[topic].push(world.post(Some(subscriptions[topic]), None, Class::Ordinary, 1));
            world.settle();
        }
        for events in posted {
            let shares = world.shares(&members, &events);
            prop_assert_eq!(shares.iter().sum::<usize>(), events.len());
            prop_assert!(shares.iter().all(|share| share.abs_diff(events.len() / size) <= 1), "{shares:?}");
        }
    }

    #[test]
    fn a_remote_session_gets_only_the_topics_that_it_is_allowed(steps in steps()) {
        let mut world = World::new(UNLIMITED);
        let remote = Remote { user: "alice".into(), allowed: Some(vec!["repo:*@main".into()]), grace: 0 };
        let limited = world.attach("*", SessionInfo { remote: Some(remote), ..SessionInfo::default() });
        steps.iter().filter(|step| !matches!(step, Step::Post { chat: Some(_), .. })).for_each(|step| world.take(step));
        for push in world.pushes.iter().filter(|push| push.session == limited) {
            prop_assert_eq!(world.posted[&push.id].route.topic.as_deref(), Some("repo:a/b@main"));
        }
    }

    #[test]
    fn a_conversation_stays_with_its_session(steps in steps()) {
        let mut world = World::new(UNLIMITED);
        let first = world.start("deploy");
        world.post(Some("deploy"), Some(9), Class::Ordinary, 1);
        world.ack(first);
        steps.iter().filter(|step| !matches!(step, Step::End(_))).for_each(|step| world.take(step));
        let id = world.post(Some("repo:a/b@main"), Some(9), Class::Ordinary, 1);
        prop_assert_eq!(world.pushed_to(id), [first]);
    }
}

#[test]
fn a_member_that_joins_late_shares_what_waits() {
    let mut world = World::new(UNLIMITED);
    let first = world.join_pool("deploy");
    let events: Vec<_> = (0..1256).map(|_| world.post(Some("deploy"), None, Class::Ordinary, 1)).collect();
    let late = world.join_pool("deploy");
    world.settle();
    let shares = world.shares(&[first, late], &events);
    assert!(shares.iter().sum::<usize>() == 1256 && shares[1] >= 450, "{shares:?}");
}

#[test]
fn a_deaf_member_delays_one_event() {
    let mut world = World::new(UNLIMITED);
    let hearing = world.join_pool("deploy");
    world.post(Some("deploy"), None, Class::Ordinary, 1);
    world.ack(hearing);
    let deaf = world.join_pool("deploy");
    let events: Vec<_> = (0..10).map(|_| world.post(Some("deploy"), None, Class::Ordinary, 1)).collect();
    assert_eq!(world.shares(&[hearing, deaf], &events), [9, 1]);

    world.write(hearing);
    world.take(&Step::Wait(OFFER_TIME));
    assert_eq!(world.pushed_to(events[0]), [deaf, hearing]);
}

#[test]
fn an_unanswered_offer_goes_to_an_equal_after_ten_seconds_and_the_first_ack_owns_it() {
    let mut world = World::new(UNLIMITED);
    let (_weaker, listening, deaf) = (world.start("*"), world.start("deploy"), world.start("deploy"));
    let id = world.post(Some("deploy"), None, Class::Ordinary, 1);
    world.write(deaf);
    world.take(&Step::Wait(OFFER_TIME - 2));
    assert_eq!(world.pushed_to(id), [deaf]);
    world.take(&Step::Wait(1));
    world.write(listening);
    world.take(&Step::Wait(HOUR));
    assert_eq!(world.pushed_to(id), [deaf, listening]);

    world.ack(listening);
    world.ack(deaf);
    assert_eq!(world.router.marks.last(), Some(&Mark::Delivered { id, session: listening, chat: None }));
}
