//! Who gets in.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;

use super::{Visitor, new_token, signing_in, token_in};
use crate::support::{Caller, DEV_TOKEN, Home, Process, assert_mentions, assert_omits, eventually};

const READS: [&str; 8] = ["summary", "events", "chat", "file", "messages", "message", "overview", "traffic"];
const ACTS: [&str; 5] = ["chat", "file", "verdict", "retry", "dry-run"];

#[test]
fn a_link_signs_in_once_and_the_visit_outlives_its_hub() {
    let home = Home::new();
    let mut first = home.serve();
    let (token, spare) = (new_token(&home), new_token(&home));
    assert_eq!(home.read("sluice.toml").matches("[sources.console]").count(), 1);
    assert_eq!(fs::metadata(home.path("state/console.key")).unwrap().permissions().mode() & 0o777, 0o600);
    let visitor = Visitor::with(&home, &token);
    let use_token = |token: &str| signing_in(&home).post(json!({ "token": token }).to_string());
    assert_mentions(use_token(&token).expect(401), &["expired or been used"]);

    first.kill();
    let _second = home.serve();
    assert_eq!(visitor.get("summary")["may_approve"], true);
    use_token(&token).expect(401);
    use_token(visitor.cookie.split_once('=').unwrap().1).expect(401);
    assert_mentions(use_token(&spare).header("Set-Cookie"), &["HttpOnly", "SameSite=Strict", "Path=/console"]);
}

#[test]
fn nothing_is_read_or_done_without_both_the_cookie_and_its_proof() {
    let home = Home::new();
    let _hub = home.serve();
    let (visitor, other) = (Visitor::of(&home), Visitor::of(&home));
    let with_cookie = home.anonymous().header("Cookie", &visitor.cookie);
    let strangers = [
        home.anonymous(),
        home.dev().header("Sluice-Proof", DEV_TOKEN),
        home.anonymous().header("Sluice-Proof", &visitor.proof),
        with_cookie.clone().header("Sluice-Proof", &other.proof),
        with_cookie,
    ];
    for stranger in strangers {
        let at = |endpoint| stranger.clone().at(&format!("/console/api/{endpoint}"));
        READS.into_iter().for_each(|endpoint| _ = at(endpoint).get().expect(401));
        ACTS.into_iter().for_each(|endpoint| _ = at(endpoint).post("{}").expect(401));
    }
}

#[test]
fn other_origins_hosts_and_tunnels_are_refused() {
    let home = Home::new();
    let _hub = home.serve();
    let visitor = Visitor::of(&home);
    visitor.at("summary").header("Origin", &format!("http://{}", home.address)).get().expect(200);
    let signs = [
        ("Origin", "http://127.0.0.1:3000"),
        ("Origin", "null"),
        ("Sec-Fetch-Site", "same-site"),
        ("Host", "rebound.example"),
        ("X-Forwarded-For", "203.0.113.9"),
    ];
    for (name, value) in signs {
        visitor.at("summary").header(name, value).get().expect(403);
        home.anonymous().at("/console").header(name, value).get().expect(403);
    }
}

#[test]
fn a_navigation_from_elsewhere_gets_the_page_and_nothing_more() {
    let home = Home::new();
    let _hub = home.serve();
    let arriving = |caller: Caller| caller.header("Sec-Fetch-Site", "cross-site").header("Sec-Fetch-Dest", "document");

    arriving(home.anonymous().at("/console")).get().expect(200);
    arriving(home.anonymous().at("/console")).header("Host", "rebound.example").get().expect(403);
    arriving(Visitor::of(&home).at("summary")).get().expect(403);
}

#[test]
fn the_path_is_never_a_sources() {
    let home = Home::new();
    let _hub = home.serve();
    for path in ["/console", "/console/", "/console/app.js", "/console/api/chat"] {
        assert!(matches!(home.dev().at(path).post("hello").status, 401 | 404), "{path}");
    }
    assert!(home.log("message").is_empty());
    home.dev().at("/consoles").send("hello");

    home.configure("[sources.mine]\npath = '/console/hook'\nauth = 'none'");
    assert_mentions(home.run(&["console", "--no-open"]).failure(), &["sources.mine", "web console's"]);
}

#[test]
fn the_page_is_served_under_a_strict_policy() {
    let home = Home::new();
    let _hub = home.serve();
    let page = home.anonymous().at("/console").get();
    let policy = page.header("Content-Security-Policy");
    assert_mentions(policy, &["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"]);
    assert_eq!(page.header("X-Content-Type-Options"), "nosniff");

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/console/page");
    for name in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()) {
        home.anonymous().at(&format!("/console/{}", name.display())).get().expect(200);
    }
}

#[test]
fn a_reset_or_removing_the_source_signs_browsers_out() {
    let home = Home::new();
    let _hub = home.serve();
    let old = Visitor::of(&home);
    let new = Visitor::with(&home, &token_in(&home, &home.run(&["console", "--no-open", "--reset"]).success()));
    old.at("summary").get().expect(401);
    new.at("summary").get().expect(200);

    home.reconfigure("");
    new.at("summary").get().expect(401);
}

#[test]
fn with_no_hub_the_command_opens_a_browser_and_runs_one() {
    let home = Home::new();
    for opener in ["xdg-open", "open"] {
        fs::write(home.user_path(opener), "#!/bin/sh\necho \"$1\" > \"$HOME/opened\"\n").unwrap();
        fs::set_permissions(home.user_path(opener), fs::Permissions::from_mode(0o700)).unwrap();
    }
    let command = Process::piped(home.command(&["console"]).env("PATH", home.user_path("")));
    command.stderr.wait_for("Ctrl-C");
    let opened = || fs::read_to_string(home.user_path("opened")).unwrap_or_default();
    eventually("the browser is opened", || opened().ends_with('\n') && command.stdout.text().ends_with('\n'));

    // Anyone on the machine can read a command line.
    let token = token_in(&home, &command.stdout.text());
    assert_omits(opened(), &[&token]);
    assert_eq!(fs::metadata(opened().trim()).unwrap().permissions().mode() & 0o777, 0o600);
    assert_mentions(fs::read_to_string(opened().trim()).unwrap(), &[&token]);
    let visitor = Visitor::with(&home, &token);
    assert_eq!(visitor.get("overview")["hub"]["pid"], command.id());
    command.signal(Signal::INT);
    command.finish().success();
}

#[test]
fn no_link_is_given_to_a_port_that_something_else_has() {
    let home = Home::new();
    let _taken = std::net::TcpListener::bind(home.address).unwrap();
    let output = home.run(&["console", "--no-open"]);
    assert_eq!(output.stdout, "");
    assert_mentions(output.failure(), &["cannot listen"]);
}
