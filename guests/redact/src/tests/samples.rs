//! Fake credentials, put together at run time so that secret scanners find none in this file.

use fastrand::Rng;

const DIGITS: &str = "0123456789";
const HEX: &str = "0123456789abcdef";
const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const ALNUM: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
const URL_SAFE: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const BASE64: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// A text with one credential, and what must be left of it.
pub struct Sample {
    pub text: String,
    pub redacted: String,
}

fn random(rng: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length).filter_map(|_| rng.choice(alphabet.as_bytes())).map(|&b| char::from(b)).collect()
}

pub fn github_token() -> String {
    format!("ghp_{}", "a1".repeat(18))
}

pub fn key_line(rng: &mut Rng) -> String {
    random(rng, BASE64, 64)
}

pub fn armour(edge: &str, kind: &str) -> String {
    format!("-----{edge} {}-----", kind.replace('*', "PRIVATE KEY"))
}

pub fn all(rng: &mut Rng) -> Vec<Sample> {
    let whole = tokens(rng).into_iter().chain(private_keys(rng)).map(|secret| ("{}", secret));
    let sample = |(template, secret): (&str, String)| Sample {
        text: template.replace("{}", &secret),
        redacted: template.replace("{}", "[redacted]"),
    };
    whole.chain(labelled(rng)).map(sample).collect()
}

fn tokens(rng: &mut Rng) -> Vec<String> {
    let mut any = |alphabet: &str, length: usize| random(rng, alphabet, length);
    vec![
        format!("sluice_{}", any(HEX, 48)),
        format!("ghp_{}", any(ALNUM, 36)),
        format!("ghs_{}", any(ALNUM, 76)),
        format!("github_pat_{}_{}", any(ALNUM, 22), any(ALNUM, 59)),
        format!("glpat-{}", any(URL_SAFE, 20)),
        format!("AKIA{}", any(UPPER, 16)),
        format!("ASIA{}", any(UPPER, 16)),
        format!("xoxb-{}-{}-{}", any(DIGITS, 12), any(DIGITS, 13), any(ALNUM, 24)),
        format!("xapp-1-{}-{}-{}", any(UPPER, 11), any(DIGITS, 13), any(HEX, 64)),
        format!("sk_live_{}", any(ALNUM, 99)),
        format!("rk_test_{}", any(ALNUM, 24)),
        format!("sk-{}", any(ALNUM, 48)),
        format!("sk-proj-{}", any(URL_SAFE, 156)),
        format!("sk-ant-api03-{}", any(URL_SAFE, 95)),
        format!("AIza{}", any(URL_SAFE, 35)),
        format!("GOCSPX-{}", any(URL_SAFE, 28)),
        format!("npm_{}", any(ALNUM, 36)),
        format!("pypi-Ag{}{}", "EIcHlwaS5vcmcCJD", any(URL_SAFE, 150)),
        format!("hf_{}", any(ALNUM, 34)),
        format!("SG.{}.{}", any(URL_SAFE, 22), any(URL_SAFE, 43)),
        format!("{}:AA{}", any(DIGITS, 10), any(URL_SAFE, 33)),
        format!("MT{}.{}.{}", any(ALNUM, 24), any(URL_SAFE, 6), any(URL_SAFE, 38)),
        format!("eyJ{}.eyJ{}.{}", any(URL_SAFE, 33), any(URL_SAFE, 80), any(URL_SAFE, 43)),
        format!("AGE-SECRET-KEY-1{}", any(UPPER, 58)),
    ]
}

fn labelled(rng: &mut Rng) -> Vec<(&'static str, String)> {
    let mut any = |alphabet: &str, length: usize| random(rng, alphabet, length);
    vec![
        ("AWS_SECRET_ACCESS_KEY={}", any(BASE64, 40)),
        (r#""SecretAccessKey": "{}""#, any(BASE64, 40)),
        ("aws_session_token = {}", any(BASE64, 300)),
        ("Authorization: Bearer {}", any(URL_SAFE, 8)),
        (r#""authorization":["Basic {}"]"#, any(BASE64, 14) + "=="),
        ("Authorization: token {}", any(HEX, 40)),
        ("Bearer {}", any(HEX, 32)),
        ("whsec_{}", any(BASE64, 43) + "="),
        ("https://hooks.slack.com/services/{}", format!("T01/B02/{}", any(ALNUM, 24))),
        ("https://discord.com/api/webhooks/1234/{}", any(URL_SAFE, 68)),
        ("https://api.telegram.org/bot{}/getMe", format!("12345678:AA{}", any(URL_SAFE, 33))),
        ("postgres://app:{}@db:5432/shop", any(ALNUM, 12)),
        ("redis://:{}@cache", any(DIGITS, 6)),
        ("smtp://me@example.com:{}@mail", format!("p@ß#{}", any(ALNUM, 6))),
    ]
}

fn private_keys(rng: &mut Rng) -> Vec<String> {
    let kinds = [
        ("*", ""),
        ("OPENSSH *", ""),
        ("RSA *", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F1E\n\n"),
        ("PGP * BLOCK", "Comment: Test <test@example.com>\n\n"),
    ];
    let mut keys: Vec<String> = Vec::new();
    for (kind, headers) in kinds {
        let body = [key_line(rng), key_line(rng), key_line(rng)].join("\n");
        let length = rng.usize(16..body.len());
        let begin = armour("BEGIN", kind);
        let complete = format!("{begin}\n{headers}{body}\nAb==\n{}", armour("END", kind));
        let cut_off = format!("{begin}\n{headers}{}", body[..length].trim_end());
        for line_break in ["\n", "\r\n", "\n    ", "\n> ", "\n-", "\n2030-01-02T03:04:05.678Z "] {
            keys.extend([&complete, &cut_off].map(|key| key.replace('\n', line_break)));
        }
    }
    keys
}
