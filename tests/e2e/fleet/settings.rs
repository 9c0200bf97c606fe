//! `[nats]`, and what is said when it is wrong.

use super::*;

#[test]
fn a_slip_in_the_settings_is_named_and_never_makes_a_remote_home_the_hub() {
    let (unused, _claim) = claim_port();
    let url = format!("nats://{unused}");
    let slips = [
        ("nats://", "nats://alice:hunter2@", "may not hold credentials"),
        ("nats://", "http://", "tls://HOST:4222"),
        ("'NATS_PASSWORD'", "'hunter2!'", "name of a secret"),
        ("password = 'NATS_PASSWORD'", "", "either `password` or `creds`"),
        ("password = 'NATS_PASSWORD'", "creds = 'secrets.env'", "not a NATS credentials file"),
        ("'NATS_PASSWORD'", "'UNSET'", "sluice secret set UNSET"),
        ("'alice'", "'alice.*'", "`user` may have"),
        ("'alice'", "'alice", "line 4"),
        ("[nats]", "[nats]\nprefix = 'a.>'", "`prefix` may have"),
        ("[nats]", "[sources.a]\npath = '/'\nauth = 'none'\n[nats]", "no use for [sources]"),
        ("[nats]", "[nats]", "cannot connect to NATS"),
    ];
    for (old, new, cause) in slips {
        let home = remote_home("alice", std::slice::from_ref(&url));
        home.edit(old, new);

        let said = home.run(&["status"]).failure();

        assert_mentions(&said, &[cause]);
        assert_omits(said, &["hunter2", &password("alice")]);
        assert!(!home.path("state/hub.lock").exists());
    }
}

#[test]
fn the_hubs_own_commands_say_where_to_run_them() {
    let (unused, _claim) = claim_port();
    let home = remote_home("alice", &[format!("nats://{unused}")]);
    for command in [&["serve"][..], &["log"], &["retry"], &["send", "hi"], &["add", "redact"]] {
        assert_mentions(home.run(command).failure(), &["hub is on another machine"]);
    }
}

#[test]
#[ignore = "needs nats-server"]
fn the_agent_is_told_of_a_wrong_password_and_a_right_one_needs_no_restart() {
    let fleet = Fleet::new();
    let home = fleet.home_of("alice");
    home.write("secrets.env", "NATS_PASSWORD=hunter2\n");
    let mut agent = home.session().connected();

    let notice = agent.event();
    assert_mentions(notice.notice(), &["as alice", "authorization violation"]);
    assert_omits(notice.content + &agent.process.stderr.text(), &["hunter2"]);

    home.write("secrets.env", format!("NATS_PASSWORD={}\n", password("alice")));
    fleet.confirm(&mut agent);
}

#[test]
#[ignore = "needs nats-server"]
fn a_session_may_start_before_its_hub() {
    let cluster = Cluster::start(1);
    let home = remote_home("alice", &cluster.urls());
    let mut agent = home.session().connected();

    assert_mentions(agent.event().notice(), &["no hub answers", "sluice serve"]);

    Fleet::of(cluster, Home::new(), "").confirm(&mut agent);
}

#[test]
#[ignore = "needs nats-server"]
fn missing_permissions_are_named_on_both_sides() {
    let fleet = Fleet::with("prefix = 'other'");
    let home = fleet.home_of("alice");
    append_settings(&home, "prefix = 'other'");

    assert_mentions(home.run(&["status"]).failure(), &["publish to other.up.alice.*", "other.down.alice.*"]);
    fleet.hub.status_when("the hub says so", |now| now["problems"].to_string().contains("subscribe to other.up.*.*"));

    for home in [&fleet.hub, &home] {
        home.edit("prefix = 'other'", "");
    }
    fleet.laptop_at(home);
}

#[test]
#[ignore = "needs nats-server"]
fn the_doctor_finds_a_user_that_the_server_does_not_confine() {
    let lax = cluster::PERMISSIONS.replace("sluice.down.bob.*", ">");
    let fleet = Fleet::of(Cluster::configured(1, &lax), Home::new(), "");

    assert_mentions(fleet.hub.run(&["doctor"]).success(), &["the server admits hub"]);
    assert_mentions(fleet.home_of("alice").run(&["doctor"]).success(), &["keeps this user from listening"]);
    let found = fleet.home_of("bob").run(&["doctor"]);
    assert!(!found.status.success());
    assert_mentions(found.stdout, &["can read other sessions"]);
}

#[test]
#[ignore = "needs nats-server"]
fn tls_needs_a_trusted_certificate_and_is_never_dropped() {
    let (made, keys) = (rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap(), Home::new());
    keys.write("cert.pem", made.cert.pem());
    keys.write("key.pem", made.signing_key.serialize_pem());
    let (cert, key) = (keys.path("cert.pem"), keys.path("key.pem"));
    let tls = format!("tls {{ cert_file: {cert:?}, key_file: {key:?} }}\n{}", cluster::PERMISSIONS);
    let fleet = Fleet::of(Cluster::configured(1, &tls), Home::new(), &format!("ca = {cert:?}"));
    let home = fleet.home_of("alice");
    home.edit("nats://", "tls://");

    assert_mentions(home.run(&["status"]).failure(), &["certificate"]);
    home.write("ca.pem", made.cert.pem());
    append_settings(&home, "ca = 'ca.pem'");
    fleet.laptop_at(home);

    let plain = Cluster::start(1);
    let home = remote_home("alice", &plain.urls());
    append_settings(&home, "tls = true");
    assert_mentions(home.run(&["status"]).failure(), &["TLS"]);
}
