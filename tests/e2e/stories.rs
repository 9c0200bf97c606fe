//! Whole journeys, as the documentation tells them.

use crate::support::*;

/// A webhook passes a guest that was dropped in, is answered, and a prompt is approved.
fn the_main_job(payload: &str, headline: &str) {
    for dialect in DIALECTS {
        let home = Home::new();
        let mut agent = home.session().dialect(dialect).unconfirmed();
        home.drop_in("headline");
        let mut stream = home.dev().listen();

        home.dev().header("Content-Type", "application/json").send(payload);
        let event = agent.event();
        assert_eq!(event.content, headline);

        agent.reply(&event, "On it.").unwrap();
        assert_eq!(stream.reply(), "On it.");

        agent.ask("qwert", "git push");
        let verdict = home.dev().post(format!("yes {}", stream.prompt()));
        assert_eq!(verdict.expect(200), "verdict recorded");
        agent.expect_verdict("qwert", "allow");
        agent.quit();
    }
}

#[test]
fn from_webhook_to_verdict() {
    let payload = include_str!("fixtures/issue-opened.json");
    the_main_job(payload, "ada opened: The build fails on Tuesdays");
}

mod payloads {
    #[test]
    #[ignore = "needs SLUICE_PAYLOADS"]
    fn from_a_real_github_event_to_verdict() {
        let payload = crate::support::sample("github/issues.opened");
        super::the_main_job(&payload, "Codertocat opened: Spelling error in the README file");
    }
}

/// An agent in a home whose only source is the tutorial's, and a caller like `curl -d`.
fn tutorial(home: &Home, settings: &str) -> (Agent, Caller) {
    let source = format!("[sources.webhook]\npath = '/'\n{settings}");
    home.write("sluice.toml", format!("listen = '{}'\n{source}", home.address));
    let curl = home
        .anonymous()
        .header("Host", &format!("localhost:{}", home.address.port()))
        .header("Content-Type", "application/x-www-form-urlencoded");
    (home.session().unconfirmed(), curl)
}

#[test]
fn the_vendors_one_way_tutorial() {
    let home = Home::new();
    let (mut agent, curl) = tutorial(&home, "auth = 'none'");

    curl.send("build failed: 100% of a+b");

    let event = agent.event();
    assert_eq!(event.content, "build failed: 100% of a+b");
    assert_eq!(event.get("user"), Some("webhook"));
}

#[test]
fn the_vendors_two_way_tutorial() {
    let home = Home::new();
    let (mut agent, curl) = tutorial(&home, "auth = 'header'\nallow = ['dev']\napprovers = ['dev']");
    let dev = curl.header("X-Sender", "dev");
    let mut stream = dev.listen();

    dev.send("list the files");
    let event = agent.event();
    agent.ask("abcde", "ls");
    dev.post(format!("yes {}", stream.prompt())).expect(200);
    agent.expect_verdict("abcde", "allow");
    stream.next("prompt-closed");

    agent.reply(&event, "Just a README.").unwrap();
    assert_eq!(stream.reply(), "Just a README.");
}
