//! Every signature preset, and `hmac`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::signing::{Delivery, PRESETS, now};
use super::{NEXT_SECRET, SECRET, home, source};
use crate::support::*;

fn home_with_every_preset() -> Home {
    home(&format!("{UNLIMITED}{}", PRESETS.map(source).concat()))
}

fn hmac_source(table: &str) -> String {
    format!("{}hmac = {{ {table} }}", source("hmac"))
}

#[test]
fn with_no_adapter_the_body_is_passed_on_from_the_source_itself() {
    let home = home_with_every_preset();
    let mut agent = home.agent();

    let gitlab_with_a_signing_token = Delivery { style: "standard-webhooks", ..Delivery::to("gitlab") };
    for delivery in PRESETS.map(Delivery::to).into_iter().chain([gitlab_with_a_signing_token]) {
        delivery.expect(&home, "accepted");
        let event = agent.event();
        assert_eq!((event.get("user"), &event.content), (Some(delivery.preset), &delivery.body()));
    }
}

#[test]
fn a_missing_or_wrong_signature_stores_nothing() {
    let home = home_with_every_preset();
    let _hub = home.serve();

    for preset in PRESETS {
        let unsigned = home.dev().at(&format!("/{preset}")).post("hello");
        assert_mentions(unsigned.expect(401), &["the request has no"]);
        let refusal = Delivery { secret: NEXT_SECRET, ..Delivery::to(preset) }.refusal(&home);
        assert_mentions(&refusal, &["is wrong"]);
        assert_omits(refusal, &[SECRET]);

        // GitLab's token signs nothing.
        if preset != "gitlab" {
            let delivery = Delivery::to(preset);
            delivery.caller(&home).post(delivery.body().trim()).expect(401);
        }
    }
    for empty in ["sha256=", "sha256=zz", "sha1=00"] {
        home.anonymous().at("/github").header("X-Hub-Signature-256", empty).post("hello").expect(401);
    }
    assert_eq!(home.log("message").len(), 0);
}

#[test]
fn a_signed_time_must_be_near() {
    let home = home_with_every_preset();
    let _hub = home.serve();

    for (preset, window) in [("standard-webhooks", 300), ("svix", 300), ("stripe", 300), ("slack", 300), ("linear", 60)]
    {
        for sent in [now() - window - 5, now() + window + 60, 0] {
            assert_mentions(Delivery { sent, ..Delivery::to(preset) }.refusal(&home), &[&format!("{window} s")]);
        }
        Delivery { sent: now() - window / 3, ..Delivery::to(preset) }.expect(&home, "accepted");
    }
    assert_mentions(Delivery::to("linear").of("{}").refusal(&home), &["timestamp"]);
}

#[test]
fn both_secrets_work_during_a_rotation() {
    let with_secrets = |names: &str| PRESETS.map(source).concat().replace("'SECRET'", names);
    let home = home(&with_secrets("['NEXT_SECRET', 'SECRET']"));
    let _hub = home.serve();
    let next = |preset| Delivery { secret: NEXT_SECRET, ..Delivery::to(preset) };

    for preset in PRESETS {
        Delivery::to(preset).expect(&home, "accepted");
        next(preset).expect(&home, "accepted");
    }

    home.reconfigure(&with_secrets("'NEXT_SECRET'"));
    for preset in PRESETS {
        Delivery::to(preset).refusal(&home);
        next(preset).expect(&home, "accepted");
    }
}

#[test]
fn a_repeat_is_removed_even_after_a_crash() {
    let home = home_with_every_preset();
    let mut hub = home.serve();
    // Grafana sends no id.
    let with_ids = PRESETS.into_iter().filter(|preset| *preset != "grafana");
    let deliveries: Vec<_> = with_ids.map(|preset| Delivery { id: "same".into(), ..Delivery::to(preset) }).collect();
    let ids: Vec<_> = deliveries.iter().map(|delivery| delivery.expect(&home, "accepted")).collect();

    hub.kill();
    let _hub = home.serve();

    for (delivery, first) in deliveries.into_iter().zip(ids) {
        assert_eq!(Delivery { sent: now() + 1, ..delivery }.expect(&home, "duplicate"), first);
    }
}

#[test]
fn a_refused_request_does_not_use_up_its_id() {
    let home = home(&source("svix"));
    let _hub = home.serve();
    let delivery = Delivery::to("svix");

    Delivery { secret: NEXT_SECRET, ..delivery.clone() }.refusal(&home);
    Delivery { sent: 0, ..delivery.clone() }.refusal(&home);
    delivery.caller(&home).query("wait", "never").post(delivery.body()).expect(400);

    delivery.expect(&home, "accepted");
}

#[test]
fn an_empty_id_is_no_id() {
    let home = home(&source("stripe"));
    let _hub = home.serve();

    for text in ["one", "two"] {
        Delivery::to("stripe").of(serde_json::json!({ "id": "", "text": text })).expect(&home, "accepted");
    }
}

#[test]
fn slacks_challenge_is_answered_only_if_signed() {
    let home = home(&source("slack"));
    let _hub = home.serve();
    let challenge = Delivery::to("slack").of(r#"{"type":"url_verification","challenge":"<b>say this</b>"}"#);

    let answer = challenge.caller(&home).post(challenge.body());

    assert_eq!(answer.expect(200), "<b>say this</b>");
    assert_mentions(answer.header("Content-Type"), &["text/plain"]);
    assert_omits(Delivery { secret: NEXT_SECRET, ..challenge }.refusal(&home), &["say this"]);
    assert_eq!(home.log("message").len(), 0);
}

#[test]
fn a_signed_body_is_never_a_verdict() {
    let home = home(&source("github"));
    let mut agent = home.agent();
    agent.ask("abcde", "ls");
    let code = home.dev().listen().prompt();

    Delivery::to("github").of(format!("yes {code}")).expect(&home, "accepted");

    home.dev().post(format!("no {code}")).expect(200);
    agent.expect_verdict("abcde", "deny");
}

#[test]
fn hmac_takes_a_scheme_of_the_users_own() {
    let scheme = "header = 'X-Proof', prefix = 'mac ', encoding = 'base64', signed = '{timestamp}:{body}', \
                  timestamp = 'X-Sent', window_seconds = 900, id = '/order/number'";
    let home = home(&hmac_source(scheme));
    let _hub = home.serve();
    let post = |signed_at: u64, sent: u64| {
        let body = r#"{"order":{"number":7}}"#;
        let proof = BASE64_STANDARD.encode(mac(SECRET.as_bytes(), &format!("{signed_at}:{body}")));
        let caller = home.anonymous().at("/hmac").header("X-Proof", &format!("mac {proof}"));
        caller.header("X-Sent", &sent.to_string()).post(body)
    };
    let (stale, recent) = (now() - 1000, now() - 600);

    assert_mentions(post(stale, stale).expect(401), &["900 s"]);
    assert_mentions(post(stale, recent).expect(401), &["X-Proof is wrong"]);
    assert_eq!(post(recent, recent).id_if("accepted"), post(recent + 1, recent + 1).id_if("duplicate"));
}

#[test]
fn a_scheme_that_is_unsafe_or_could_never_match_is_a_bad_edit() {
    let home = home("");
    let hub = home.serve();

    for (scheme, problem) in [
        ("header = 'X-Proof', signed = '{timestamp}'", "must end in {body}"),
        ("header = 'X-Proof', timestamp = 'X-Sent'", "unsigned timestamp"),
        ("header = 'X-Proof', signed = '{id}{body}', id = '/id'", "`id` must name a header"),
        ("header = 'X-Proof', signed = '{timestamp}{body}', timestamp = '/at'", "`timestamp` must name a header"),
    ] {
        home.configure(&hmac_source(scheme));
        hub.stderr.wait_for(problem);
    }
}
