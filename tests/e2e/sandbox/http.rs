//! `hosts`, over HTTP and TLS.

use std::time::Duration;

use tokio_rustls::rustls::ServerConfig;

use super::bench::{Bench, private_hosts};
use crate::support::mock::{Answer, Mock, Request};
use crate::support::*;

fn greet(_: &Request) -> Answer {
    Answer::new(200, "hello")
}

fn stall(_: &Request) -> Answer {
    loop {
        std::thread::park();
    }
}

fn fetching(url: &str) -> Bench {
    Bench::new("fetch", &private_hosts(&[url]))
}

fn get(url: &str) -> String {
    format!("GET {url}")
}

/// A server whose certificate is for `name` and signed by itself, and that certificate.
pub fn tls_server(name: &str) -> (Mock, String) {
    let made = rcgen::generate_simple_self_signed([name.into()]).unwrap();
    #[expect(deprecated, reason = "the host builds rustls with ring alone, which this finds")]
    let tls = ServerConfig::builder().with_no_client_auth();
    let tls = tls.with_single_cert(vec![made.cert.der().clone()], made.signing_key.into()).unwrap();
    (Mock::start_tls(tls, greet), made.cert.pem())
}

fn trusting(certificate: &str, url: &str) -> Bench {
    Bench::start("fetch", &private_hosts(&[url]), |home| {
        home.write("guests/fetch.wasm", guest("fetch"));
        home.write("trusted.pem", certificate);
    })
}

#[test]
fn a_request_and_its_response_arrive_whole() {
    let api = Mock::start(|_| Answer::new(201, "créé").header("X-Id", 7));
    let body = serde_json::json!({ "text": noise(1, 300_000) });

    let got = fetching(&api.url()).passes(&format!("POST {}/notes?page=2 X-Kind memo\n{body}", api.url()));

    assert_mentions(got, &["201 créé", r#"("x-id", "7")"#]);
    let request = api.request_when(|request| request.method == "POST");
    assert_eq!((request.path(), request.query("page").as_deref()), ("/notes", Some("2")));
    assert_eq!(request.header("X-Kind"), Some("memo"));
    assert!(request.json() == body, "got {} bytes", request.text().len());
}

#[test]
fn scheme_host_and_port_must_all_match() {
    let (api, other) = (Mock::start(greet), Mock::start(greet));
    let mut bench = fetching(&api.url());

    for url in [api.url().replace("http", "https"), api.url().replace("127.0.0.1", "localhost"), other.url()] {
        bench.holds(&get(&url), &[&format!("{url} is not granted")]);
    }
    bench.holds(&get(&format!("{}@{}", api.url(), other.address)), &[]);

    assert_eq!((api.connections(), other.connections()), (0, 0));
}

#[test]
fn loopback_needs_private_by_address_and_by_name() {
    for host in ["127.0.0.1", "localhost"] {
        let api = Mock::start(greet);
        let url = api.url().replace("127.0.0.1", host);
        let mut bench = Bench::new("fetch", &format!("hosts = ['{url}']"));

        bench.holds(&get(&url), &["private = true"]);
        assert_eq!(api.connections(), 0);

        bench.grant(&private_hosts(&[&url]));
        assert_mentions(bench.agent.event().content, &["200 hello"]);
    }
}

#[test]
fn a_grant_that_is_taken_away_is_gone_at_once() {
    let api = Mock::start(greet);
    let mut bench = Bench::new("fetch", &(private_hosts(&[&api.url()]) + "reuse = true"));
    bench.passes(&get(&api.url()));

    bench.grant("reuse = true");

    bench.holds(&get(&api.url()), &["is not granted"]);
}

#[test]
fn a_redirect_is_not_followed_even_to_a_granted_host() {
    let target = Mock::start(greet);
    let location = target.url();
    let api = Mock::start(move |_| Answer::new(302, "moved").header("Location", &location));

    let got = Bench::new("fetch", &private_hosts(&[&api.url(), &target.url()])).passes(&get(&api.url()));

    assert_mentions(got, &["302 moved", &target.url()]);
    assert_eq!(target.connections(), 0);
}

#[test]
fn a_guest_cannot_name_another_site_or_ask_for_a_tunnel() {
    let api = Mock::start(greet);
    let mut bench = fetching(&api.url());

    bench.holds(&format!("GET {} Host localhost", api.url()), &["cannot be sent"]);
    bench.holds(&format!("CONNECT {}", api.url()), &["CONNECT is not allowed"]);

    assert_eq!(api.connections(), 0);
}

#[test]
fn a_response_is_capped() {
    let api = Mock::start(|_| Answer::new(200, vec![b'x'; 27 << 20]));
    fetching(&api.url()).holds(&get(&api.url()), &["body is over 26 MiB"]);
}

#[test]
fn the_head_of_a_response_is_capped() {
    let api = Mock::start(|request| greet(request).header("Padding", "x".repeat(200_000)));
    fetching(&api.url()).holds(&get(&api.url()), &["head is too large"]);
}

#[test]
fn a_request_is_capped_before_any_of_it_is_sent() {
    let api = Mock::start(greet);
    Bench::new("upload", &private_hosts(&[&api.url()])).holds(&api.address.to_string(), &["body is over 26 MiB"]);
    assert_eq!(api.connections(), 0);
}

#[test]
fn a_guest_can_set_a_shorter_time_for_a_request() {
    let api = Mock::start(stall);
    Bench::new("impatient", &private_hosts(&[&api.url()])).holds(&api.url(), &["did not answer within 100 ms"]);
}

#[test]
#[ignore = "needs 30 s"]
fn a_call_that_uses_the_network_ends_after_30_seconds() {
    let api = Mock::start(stall);
    let mut bench = Bench::new("fetch", "");
    // Run again from the store, it has no sender who would give up first.
    let id = bench.risky.post(get(&api.url())).id_if("held");

    bench.grant(&private_hosts(&[&api.url()]));

    api.request_when(|_| true);
    bench.home.assert_quiet(&mut bench.agent);
    within(2 * PATIENCE, "the call ends", || {
        bench.home.message_when(&id, "held").to_string().contains("30000 ms").then_some(())
    });
}

#[test]
fn a_dry_run_has_no_network_whatever_is_granted() {
    let api = Mock::start(greet);
    let bench = fetching(&api.url());

    let output = bench.home.run(&["guest", "test", "fetch", "--text", &get(&api.url())]);

    assert_mentions(output.stdout + &output.stderr, &["a dry run has no network"]);
    assert_eq!(api.connections(), 0);
}

#[test]
fn a_server_that_hangs_up_is_an_error_for_the_guest() {
    let api = Mock::start(|_| Answer::HangUp);
    fetching(&api.url()).holds(&get(&api.url()), &["connection closed"]);
}

#[test]
fn only_a_call_that_uses_the_network_gets_more_than_a_second() {
    let slow = Mock::start(|request| {
        std::thread::sleep(Duration::from_secs(2));
        greet(request)
    });

    assert_mentions(fetching(&slow.url()).passes(&get(&slow.url())), &["200 hello"]);
    Bench::new("sleep", &private_hosts(&[&slow.url()])).holds("2000", &["1000 ms"]);
}

#[test]
fn tls_needs_a_certificate_that_the_system_trusts() {
    let (api, certificate) = tls_server("127.0.0.1");

    fetching(&api.url()).holds(&get(&api.url()), &["TLS with", "certificate"]);
    assert!(api.requests().is_empty());

    assert_mentions(trusting(&certificate, &api.url()).passes(&get(&api.url())), &["200 hello"]);
}

#[test]
fn tls_refuses_a_trusted_certificate_for_another_name() {
    let (api, certificate) = tls_server("localhost");
    trusting(&certificate, &api.url()).holds(&get(&api.url()), &["TLS with", "not valid for name"]);
    assert!(api.requests().is_empty());
}
