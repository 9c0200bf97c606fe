//! Who may post.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::*;

const LOCAL_USE: &str = "
[sources.open]
path = '/open'
auth = 'none'

[sources.demo]
path = '/demo'
auth = 'header'
allow = ['dev']
";

#[test]
fn a_token_names_its_sender_as_bearer_or_as_password() {
    let home = Home::new();
    let mut agent = home.agent();
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("dev:{CI_TOKEN}")));

    home.ci().header("X-Sender", "dev").send("bearer");
    home.anonymous().header("Authorization", &basic).send("basic");

    assert_eq!(agent.event().get("user"), Some("ci"));
    assert_eq!(agent.event().get("user"), Some("ci"));
}

#[test]
fn a_missing_or_wrong_token_is_told_how_to_authenticate() {
    let home = Home::new();
    let mut agent = home.agent();
    let longer = format!("{DEV_TOKEN}0");
    let wrong = ["", "guess", "DEV_TOKEN", &DEV_TOKEN[..8], &longer];

    let callers = wrong.map(|token| home.anonymous().bearer(token));
    for caller in callers.into_iter().chain([home.anonymous()]) {
        let refusal = caller.post("let me in");
        assert_mentions(refusal.expect(401), &["Authorization", "Bearer"]);
        assert_mentions(refusal.header("WWW-Authenticate"), &["Bearer"]);
        caller.at("/events").get().expect(401);
    }
    home.assert_quiet(&mut agent);
}

#[test]
fn a_token_opens_only_its_own_source() {
    let home = Home::with("[sources.ops]\npath = '/ops'\nauth = 'token'\ntokens.ci = 'CI_TOKEN'");
    let _hub = home.serve();

    home.ci().at("/ops").send("mine");
    home.dev().at("/ops").post("not mine").expect(401);
}

#[test]
fn a_header_source_admits_only_its_list_and_names_the_line_to_add() {
    let home = Home::with(LOCAL_USE);
    let mut agent = home.agent();
    let demo = home.anonymous().at("/demo");

    assert_mentions(demo.post("nameless").expect(401), &["X-Sender"]);
    let stranger = demo.clone().header("X-Sender", "mallory");
    assert_mentions(stranger.post("hello").expect(403), &["allow", "mallory"]);
    stranger.at("/demo/events").get().expect(403);
    home.assert_quiet(&mut agent);

    demo.header("X-Sender", "dev").send("hello");
    assert_eq!(agent.event().get("user"), Some("dev"));
}

#[test]
fn sources_for_local_use_refuse_web_pages_and_tunnels() {
    let home = Home::with(LOCAL_USE);
    let mut agent = home.agent();
    let foreign = [
        ("Origin", "https://example.com"),
        ("Origin", "null"),
        ("Origin", "http://localhost.example.com"),
        ("Host", "example.com"),
        ("Forwarded", "for=192.0.2.1"),
        ("X-Forwarded-For", "192.0.2.1"),
        ("X-Forwarded-Proto", "https"),
    ];

    for path in ["/open", "/demo"] {
        for (name, value) in foreign {
            let caller = home.anonymous().at(path).header("X-Sender", "dev").header(name, value);
            assert_eq!(caller.post("hello").status, 403, "{path} with {name}: {value}");
            caller.at(&format!("{path}/events")).get().expect(403);
        }
    }
    home.assert_quiet(&mut agent);

    home.dev().header("X-Forwarded-For", "192.0.2.1").send("a token may come through a tunnel");
}

#[test]
fn a_missing_secret_disables_only_its_credential() {
    let home = Home::with("[sources.ops]\npath = '/ops'\nauth = 'token'\ntokens.ci = 'CI_TOKEN'");
    home.write("secrets.env", format!("DEV_TOKEN={DEV_TOKEN}\n"));
    let _hub = home.serve();

    home.dev().send("still works");
    home.ci().post("hello").expect(401);
    home.anonymous().bearer("").post("hello").expect(401);
    home.ci().at("/ops").post("hello").expect(503);
    assert_mentions(&home.status()["sources"], &["CI_TOKEN", "secrets.env"]);

    home.write("secrets.env", format!("DEV_TOKEN={DEV_TOKEN}\nCI_TOKEN={CI_TOKEN}\n"));
    eventually("the new secret counts", || home.ci().at("/ops").post("hello").status == 200);
}
