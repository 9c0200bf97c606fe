mod samples;

use fastrand::Rng;
use serde_json::{Value, json};

use self::samples::{Sample, armour, github_token, key_line};
use super::*;

const ORDINARY: &[&str] = &[
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "123e4567-e89b-12d3-a456-426614174000",
    "task-runner-with-a-long-name",
    "task-admin-dashboard-with-a-very-long-name",
    "sk-learn-pipeline-with-a-very-long-name",
    "https://example.com:8443/a/b?c=d#e",
    "http://localhost:3000?to=me@example.com",
    "http://localhost:3000,me@example.com",
    "ssh://git@example.com:22/team/repo.git",
    "Bearer authentication",
    "Bearer authentication/authorization",
    "the authorization token expired",
    "Authorization: Bearer $TOKEN",
    "npm_config_registry and hf_hub_download",
    "ASIAPACIFICREGIONALSALESREPORT",
    "-----BEGIN PUBLIC KEY-----\nMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQ\n-----END PUBLIC KEY-----",
    r#"Grüße, 世界 🦀 "quoted" C:\new\"#,
];

fn redact(text: &str) -> String {
    redactor().expect("the defaults load").redact(text).unwrap_or_else(|| text.into())
}

fn configured(config: Value) -> Result<Redactor> {
    sluice_guest::set_config(&config.to_string());
    let redactor = from_config();
    sluice_guest::set_config("{}");
    redactor
}

fn redact_with(patterns: &[&str], text: &str) -> Option<String> {
    configured(json!({ "patterns": patterns })).expect("valid patterns").redact(text)
}

fn refusal(config: Value) -> String {
    configured(config).err().expect("a refusal").to_string()
}

#[test]
fn content_meta_and_replies_are_redacted() -> Result<()> {
    let in_meta = |value: &str| {
        let mut message = Message::new("hello");
        message.set_meta("first", value);
        message.set_meta("second", value);
        message
    };
    let token = github_token();
    assert_eq!(on_message(Message::new(&token))?, Decision::Replace(Message::new("[redacted]")));
    assert_eq!(on_message(in_meta(&token))?, Decision::Replace(in_meta("[redacted]")));
    assert_eq!(on_reply(Reply::new(&token))?, ReplyDecision::Replace("[redacted]".into()));
    Ok(())
}

#[test]
fn ordinary_text_passes() -> Result<()> {
    for &text in ORDINARY {
        assert_eq!(on_message(Message::new(text))?, Decision::Pass);
        assert_eq!(on_reply(Reply::new(text))?, ReplyDecision::Pass);
    }
    Ok(())
}

#[test]
fn a_credential_never_survives_and_redaction_is_idempotent() -> Result<()> {
    let encodings: [fn(&str) -> String; 4] = [
        str::to_owned,
        |text| json!({ "body": text, "aRatherLongKeyAfterIt": 1 }).to_string(),
        |text| json!(text).to_string().replace('/', r"\/").replace('+', r"\u002B"),
        |text| json!([json!({ "body": text }).to_string()]).to_string(),
    ];
    let mut rng = Rng::with_seed(1);
    for _ in 0..10 {
        for Sample { text, redacted } in samples::all(&mut rng) {
            let mut pick = |options: &[&'static str]| options[rng.usize(..options.len())];
            let before = pick(&[" ", "\n", "\t", "\0", "=", "\"", "é", "%20", "\x1b[1m", "_", r"\ "]);
            let after = pick(&[", ", "\"", "\n\n(", ") ", "…", "\x1b[0m"]);
            let (head, tail) = (pick(ORDINARY), pick(ORDINARY));
            for encode in encodings {
                let embed = |middle: &str| encode(&[head, " ", before, middle, after, tail].concat());
                assert_eq!(redact(&embed(&text)), embed(&redacted), "in {}", embed(&text));
                assert_eq!(redactor()?.redact(&embed(&redacted)), None);
            }
        }
    }
    Ok(())
}

#[test]
fn a_token_as_the_user_of_a_url_goes_with_the_password() {
    let url = format!("https://{}:{}@example.com", github_token(), "x-oauth-basic");
    assert_eq!(redact(&url), "https://[redacted]:[redacted]@example.com");
}

#[test]
fn a_false_start_does_not_hide_a_token() {
    assert_eq!(redact(&format!("npm_AKIA{}", "A2".repeat(8))), "npm_[redacted]");
}

#[test]
fn a_key_spread_over_json_strings_loses_its_lines() {
    let log = |line: &str| {
        let lines = [&armour("BEGIN", "*"), line, line, &armour("END", "*")];
        json!(lines.map(|line| json!({ "log": line }))).to_string()
    };
    assert_eq!(redact(&log(&key_line(&mut Rng::with_seed(1)))), log("[redacted]"));
}

#[test]
fn a_mention_of_a_begin_line_stays() {
    let text = format!("It starts with {} and is long.", armour("BEGIN", "RSA *"));
    assert_eq!(redact(&text), text);
}

#[test]
fn custom_patterns_add_to_the_built_in_ones() {
    let text = format!("ACME-42, xACME-42, СЕКРЕТ größe, {}", github_token());
    assert_eq!(
        redact_with(&[r"\bACME-\d+\b", r"(?i)секрет\s\w+"], &text).as_deref(),
        Some("[redacted], xACME-42, [redacted], [redacted]")
    );
}

#[test]
fn overlapping_matches_become_one_marker() {
    assert_eq!(redact_with(&["abcd", "b", "cdef"], "-abcdef-").as_deref(), Some("-[redacted]-"));
}

#[test]
fn a_match_never_leaves_half_an_escape() {
    for (pattern, text, expected) in [
        (r"\w+@corp", r#""to\nbob@corp""#, r#""to[redacted]""#),
        (r"\w+@corp", r#""to\\nbob@corp""#, r#""to\\[redacted]""#),
        (r"\d{4}", r#""a\u00e91234b""#, r#""a[redacted]4b""#),
        (r#"pin=[^"]+"#, r#""pin=1\" b""#, r#""[redacted] b""#),
    ] {
        assert_eq!(redact_with(&[pattern], text).as_deref(), Some(expected));
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    assert!(refusal(json!({ "paterns": [] })).contains("unknown field `paterns`"));
    for (pattern, problem) in [
        ("(open", "does not compile"),
        ("a{1000}{1000}", "does not compile"),
        ("x*", "matches the empty string"),
        (r"\b", "matches the empty string"),
    ] {
        let error = refusal(json!({ "patterns": ["fine", pattern] }));
        assert!(error.contains(&format!("`{pattern}` {problem}")), "{error}");
    }
}
