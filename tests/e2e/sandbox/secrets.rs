//! `secrets`: where the host puts them, and that none comes back.

use base64::prelude::*;
use serde_json::json;

use super::bench::{Bench, private_hosts};
use super::http::tls_server;
use crate::support::mock::{Answer, Mock, Request};
use crate::support::*;

const KEY: &str = "Key-7f3a9C41d2e8B605";
const IN_HEADER: &str = "header = 'Authorization', value = 'Bearer {}'";

/// Grants `urls`, and binds `API_KEY` to `place` at `bound`.
fn settings(urls: &[&str], bound: &Mock, place: &str) -> String {
    format!("{}secrets.API_KEY = {{ host = '{}', {place} }}", private_hosts(urls), bound.address)
}

fn keyed(name: &str, settings: &str) -> Bench {
    Bench::start(name, settings, |home| {
        home.write(&format!("guests/{name}.wasm"), guest(name));
        set_key(home, KEY);
    })
}

fn set_key(home: &Home, value: &str) {
    home.run_typing(&["secret", "set", "API_KEY"], value).success();
}

/// Repeats all of the request's head.
fn mirror(request: &Request) -> Answer {
    Answer::new(200, format!("{} {:?}", request.target, request.headers))
}

/// Looks through the log, the hub's stderr and the state's files, in either case.
#[track_caller]
fn assert_key_is_nowhere(bench: &Bench, id: &str) {
    let logged = bench.home.run(&["log", "--json", id]).success();
    assert_mentions(&logged, &["[secret]"]);
    for text in [bench.home.stored(), logged, bench.agent.process.stderr.text()] {
        assert!(!text.to_lowercase().contains(&KEY.to_lowercase()), "the secret got out");
    }
}

/// What the agent gets for a message, which must have brought no trace of the secret.
#[track_caller]
fn scrubbed(bench: &mut Bench, text: &str) -> String {
    let id = bench.risky.send(text);
    let content = bench.agent.event().content;
    assert_key_is_nowhere(bench, &id);
    content
}

#[test]
fn a_header_goes_to_its_own_host_alone_and_replaces_the_guests() {
    let (api, other) = (Mock::start(mirror), Mock::start(mirror));
    let mut bench = keyed("fetch", &settings(&[&api.url(), &other.url()], &api, IN_HEADER));

    let got = scrubbed(&mut bench, &format!("GET {} Authorization mine", api.url()));
    bench.passes(&format!("GET {}", other.url()));

    assert_mentions(got, &["Bearer [secret]"]);
    assert_eq!(api.requests()[0].header("Authorization"), Some(format!("Bearer {KEY}").as_str()));
    assert_omits(format!("{:?}", other.requests()[0]), &[KEY]);
}

#[test]
fn a_header_can_be_kept_under_a_path() {
    let api = Mock::start(mirror);
    let mut bench = keyed("fetch", &settings(&[&api.url()], &api, "header = 'X-Key', under = '/v1/'"));

    for path in ["/v1/notes", "/admin", "/v1/../admin", "/v1/%2e%2e/admin"] {
        bench.passes(&format!("GET {}{path}", api.url()));
    }

    let with_key = api.requests().into_iter().filter(|request| request.header("X-Key") == Some(KEY));
    assert_eq!(with_key.map(|request| request.target).collect::<Vec<_>>(), ["/v1/notes"]);
}

#[test]
fn a_path_is_filled_only_at_its_start_and_on_its_own_host() {
    let (api, other) = (Mock::start(mirror), Mock::start(mirror));
    let mut bench = keyed("fetch", &settings(&[&api.url(), &other.url()], &api, "path = '/bot{}/'"));

    assert_mentions(scrubbed(&mut bench, &format!("GET {}/bot/getMe", api.url())), &["/bot[secret]/getMe"]);
    bench.passes(&format!("GET {}/echo?text=/bot/", api.url()));
    bench.passes(&format!("GET {}/bot/getMe", other.url()));

    let targets = api.requests().into_iter().chain(other.requests()).map(|request| request.target);
    assert_eq!(targets.collect::<Vec<_>>(), [&format!("/bot{KEY}/getMe"), "/echo?text=/bot/", "/bot/getMe"]);
}

#[test]
fn a_field_is_filled_in_frames_that_have_it_on_its_own_host() {
    let [gateway, other] = [(); 2].map(|()| {
        Mock::start(|_| {
            Answer::socket(|mut socket| {
                while let Some(frame) = socket.receive() {
                    socket.send(format!("keys={} {frame}", frame.matches(KEY).count()));
                }
            })
        })
    });
    let urls = [gateway.socket_url(), other.socket_url()];
    let mut bench = keyed("dial", &settings(&[&urls[0], &urls[1]], &gateway, "field = '/d/token'"));
    let (login, chat) = (json!({ "d": { "token": "", "name": "" } }), json!({ "token": "", "d": {} }));

    assert_mentions(scrubbed(&mut bench, &format!("{}\n{login}", urls[0])), &["keys=1", r#"token\":\"[secret]"#]);
    assert_mentions(bench.passes(&format!("{}\n{chat}", urls[0])), &["keys=0"]);
    assert_mentions(bench.passes(&format!("{}\n{login}", urls[1])), &["keys=0"]);
}

#[test]
fn a_secret_is_scrubbed_from_bodies_and_headers_plain_or_encoded() {
    let encoded = [BASE64_STANDARD.encode(format!("user:{KEY}")), hex::encode(KEY), hex::encode_upper(KEY)];
    let body = format!("{KEY} {}", encoded.join(" "));
    let api = Mock::start(move |_| Answer::new(401, body.as_str()).header("X-Was", KEY).header(KEY, "as a name"));
    let mut bench = keyed("fetch", &settings(&[&api.url()], &api, IN_HEADER));

    let got = scrubbed(&mut bench, &format!("GET {}", api.url()));

    assert_mentions(&got, &["401 [secret]", r#"("x-was", "[secret]")"#]);
    assert_omits(got, &encoded.each_ref().map(String::as_str));
}

#[test]
fn a_secret_is_scrubbed_from_errors() {
    // The error for a certificate of another name repeats that name, which the server chooses.
    let (api, certificate) = tls_server(&format!("{KEY}.test"));
    let mut bench = Bench::start("fetch", &settings(&[&api.url()], &api, IN_HEADER), |home| {
        home.write("guests/fetch.wasm", guest("fetch"));
        home.write("trusted.pem", certificate);
        set_key(home, KEY);
    });

    let held = bench.holds(&format!("GET {}", api.url()), &["[secret].test"]);

    assert_key_is_nowhere(&bench, held["id"].to_string().trim_matches('"'));
}

#[test]
fn a_guest_cannot_fetch_a_secret_compressed_or_in_pieces() {
    let api = Mock::start(|request| match request.path() {
        "/content" => Answer::new(200, "opaque").header("Content-Encoding", "gzip"),
        "/transfer" => Answer::new(200, "opaque").header("Transfer-Encoding", "gzip"),
        _ => Answer::new(200, "plain"),
    });
    let mut bench = keyed("fetch", &settings(&[&api.url()], &api, IN_HEADER));

    bench.passes(&format!("GET {} Accept-Encoding gzip TE gzip Range bytes=0-3", api.url()));
    let asked = &api.requests()[0];
    assert_eq!(["Accept-Encoding", "TE", "Range"].map(|name| asked.header(name)), [Some("identity"), None, None]);

    for path in ["content", "transfer"] {
        bench.holds(&format!("GET {}/{path}", api.url()), &["compressed"]);
    }
}

#[test]
fn a_missing_secret_is_a_load_error_and_setting_or_rotating_it_applies_live() {
    let api = Mock::start(mirror);
    let mut bench = Bench::new("fetch", &settings(&[&api.url()], &api, "header = 'X-Key'"));
    assert_mentions(bench.home.guest_problem("fetch"), &["sluice secret set API_KEY"]);
    bench.holds(&format!("GET {}", api.url()), &["API_KEY is not set"]);

    set_key(&bench.home, KEY);
    assert_mentions(bench.agent.event().content, &["[secret]"]);
    assert_eq!(api.requests()[0].header("X-Key"), Some(KEY));

    set_key(&bench.home, "rotated-5c1e80b7");
    eventually("the new value is sent", || {
        assert_omits(bench.passes(&format!("GET {}", api.url())), &[KEY, "rotated"]);
        api.requests().pop().unwrap().header("X-Key") == Some("rotated-5c1e80b7")
    });
}

#[test]
fn a_guest_that_is_not_given_a_secret_cannot_borrow_it() {
    let api = Mock::start(mirror);
    let owner = format!("[guests.owner]\nuse = 'fetch'\n{}", settings(&[&api.url()], &api, IN_HEADER));
    let mut bench = keyed("fetch", &(private_hosts(&[&api.url()]) + &owner));

    bench.passes(&format!("GET {}", api.url()));

    assert_eq!(api.requests()[0].header("Authorization"), None);
}

/// No guest runs here, so none of these names is looked up.
#[test]
fn a_secret_that_could_go_astray_is_refused_in_the_settings() {
    let home = Home::new();
    let _hub = home.serve();
    for (hosts, why) in [
        ("'https://other.example.test'", "its host is not granted"),
        ("'http://api.example.test'", "unencrypted to http://api."),
        ("'https://api.example.test', 'http://*.example.test'", "unencrypted to http://*."),
    ] {
        let secret = "secrets.API_KEY = { host = 'api.example.test', header = 'X-Key' }";
        home.configure(&format!("[guests.absent]\nhosts = [{hosts}]\n{secret}"));
        home.status_when(why, |status| status["problems"].to_string().contains(why));
    }
}
