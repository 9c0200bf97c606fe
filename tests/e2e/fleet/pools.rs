//! Sessions that share a topic.

use super::*;

#[track_caller]
fn assert_shared(hub: &Home, members: &mut [Agent]) {
    let sender = hub.dev().topic("jobs");
    let mut sent: Vec<_> = (0..4 * members.len()).map(|_| sender.send("job")).collect();
    let mut heard = Vec::new();
    for member in members {
        heard.extend((0..4).map(|_| member.event().id().to_owned()));
        hub.assert_quiet(member);
    }
    sent.sort();
    heard.sort();
    assert_eq!(heard, sent);
}

#[test]
fn sessions_on_one_machine_can_be_a_pool() {
    let home = Home::new();
    let mut members = [(); 3].map(|()| home.session().topic("jobs").env("SLUICE_POOL", "1").confirmed());
    let mut outsider = home.session().topic("jobs").env("SLUICE_POOL", "0").confirmed();

    assert_shared(&home, &mut members);
    home.assert_quiet(&mut outsider);
}

#[test]
#[ignore = "needs nats-server"]
fn a_pool_may_span_machines_and_users() {
    let fleet = Fleet::new();
    let (alice, bob) = (fleet.home_of("alice"), fleet.home_of("bob"));
    let mut members =
        [&alice, &bob, &fleet.hub].map(|home| home.session().topic("jobs").env("SLUICE_POOL", "true").connected());
    members.iter_mut().for_each(|member| fleet.confirm(member));

    assert_shared(&fleet.hub, &mut members);
}
