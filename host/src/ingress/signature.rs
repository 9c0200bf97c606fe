//! The one check behind every signature preset.

use std::cell::LazyCell;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use http::HeaderMap;
use serde_json::Value;
use sha2::Sha256;
use subtle::ConstantTimeEq;

use super::Refusal;
use crate::clock::{Millis, SECOND};
use crate::config::scheme::{BODY, Encoding, ID, Key, TIMESTAMP};
use crate::config::{Scheme, Secret};

/// A request that has a scheme's header.
pub struct Signed<'a> {
    scheme: &'a Scheme,
    headers: &'a HeaderMap,
    signatures: &'a str,
}

#[derive(Default)]
pub struct Verified {
    pub delivery: Option<String>,
    /// The sender is only testing the address, and wants this back.
    pub challenge: Option<String>,
}

impl<'a> Signed<'a> {
    /// Needs no body, so an unsigned request is refused before one is read.
    pub fn find(schemes: &'a [Scheme], headers: &'a HeaderMap) -> Result<Self, Refusal> {
        let found = schemes
            .iter()
            .find_map(|scheme| Some(Self { scheme, headers, signatures: header(headers, &scheme.header)? }));
        found.ok_or_else(|| {
            let names: Vec<_> = schemes.iter().map(|scheme| scheme.header.as_str()).collect();
            Refusal::unauthorized(format!(
                "the request has no {}: give the sender this source's secret",
                names.join(" or ")
            ))
        })
    }

    pub fn verify(&self, secrets: &[Secret], body: &[u8], now: Millis) -> Result<Verified, Refusal> {
        let scheme = self.scheme;
        let before_body = self.text_before_body();
        let holds = |secret| before_body.as_ref().is_some_and(|before| self.matches(secret, before, body));
        if !secrets.iter().any(holds) {
            return Err(Refusal::unauthorized(format!(
                "{} is wrong: the sender and secrets.env must have the same secret",
                scheme.header
            )));
        }

        // Only a body that is known to be the sender's is parsed.
        let json = LazyCell::new(|| serde_json::from_slice::<Value>(body).unwrap_or_default());
        let read = |place: &String| match place.starts_with('/') {
            true => json
                .pointer(place)
                .and_then(|value| value.as_str().map(String::from).or(value.as_u64().map(|n| n.to_string()))),
            false => self.outside_body(place).map(String::from),
        };
        if let Some(place) = &scheme.timestamp {
            let sent = read(place).and_then(|time| time.parse::<u64>().ok()?.checked_mul(scheme.timestamp_unit_ms));
            if sent.is_none_or(|sent| sent.abs_diff(now) > Millis::from(scheme.window_seconds) * SECOND) {
                let window = scheme.window_seconds;
                return Err(Refusal::unauthorized(format!(
                    "the timestamp is not within {window} s of now: check both clocks"
                )));
            }
        }
        Ok(Verified {
            delivery: scheme.id.0.iter().filter_map(read).find(|id| !id.is_empty()),
            challenge: scheme.challenge.as_ref().and_then(read),
        })
    }

    /// `None` if a part of it is missing from the request.
    fn text_before_body(&self) -> Option<String> {
        let mut pieces = self.scheme.signed.strip_suffix(BODY)?.split_inclusive('}');
        pieces.try_fold(String::new(), |text, piece| {
            let (literal, place) = match (piece.strip_suffix(TIMESTAMP), piece.strip_suffix(ID)) {
                (Some(literal), _) => (literal, self.scheme.timestamp.as_ref()),
                (_, Some(literal)) => (literal, self.scheme.id.0.first()),
                _ => return Some(text + piece),
            };
            Some(text + literal + self.outside_body(place?)?)
        })
    }

    fn matches(&self, secret: &Secret, before_body: &str, body: &[u8]) -> bool {
        let mut given = self.items(&self.scheme.prefix);
        let decode: fn(&str) -> Option<Vec<u8>> = match self.scheme.encoding {
            Encoding::Secret => return given.any(|given| secret.matches(given.as_bytes())),
            Encoding::Hex => |text| hex::decode(text).ok(),
            Encoding::Base64 => |text| BASE64_STANDARD.decode(text).ok(),
        };
        let Some(mac) = key(self.scheme.key, secret).and_then(|key| Hmac::<Sha256>::new_from_slice(&key).ok()) else {
            return false;
        };
        let expected = mac.chain_update(before_body).chain_update(body).finalize().into_bytes();
        given.filter_map(decode).any(|given| expected.as_slice().ct_eq(&given).into())
    }

    fn outside_body(&self, place: &str) -> Option<&'a str> {
        if place.ends_with('=') { self.items(place).next() } else { header(self.headers, place) }
    }

    /// The items of the signature's header that have this prefix, without it.
    fn items(&self, prefix: &str) -> impl Iterator<Item = &'a str> {
        let items = self.signatures.split(|c| Some(c) == self.scheme.separator);
        items.filter_map(move |item| item.trim().strip_prefix(prefix))
    }
}

/// `None` if the secret is not of the form that the scheme needs.
pub fn key(form: Key, secret: &Secret) -> Option<Vec<u8>> {
    let text = secret.expose();
    let key = match form {
        Key::Text => text.into(),
        Key::Whsec => BASE64_STANDARD.decode(text.strip_prefix("whsec_").unwrap_or(text)).ok()?,
    };
    Some(key).filter(|key| !key.is_empty())
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    str::from_utf8(headers.get(name)?.as_bytes()).ok().filter(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::Auth;

    /// Each vector is the one that its vendor publishes. `sent` is in seconds, if the time is signed.
    #[track_caller]
    fn assert_verifies_exactly(auth: Auth, secret: &str, headers: &[(&str, &str)], body: &str, sent: Option<u64>) {
        let (schemes, secrets) = (Scheme::presets(auth), [Secret::typed(secret).unwrap()]);
        let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        let verifies = |body: &str, now: u64| {
            Signed::find(&schemes, &headers)
                .and_then(|signed| signed.verify(&secrets, body.as_bytes(), now * SECOND))
                .is_ok()
        };
        let now = sent.unwrap_or_default();
        assert!(verifies(body, now) && !verifies(&format!("{body}\n"), now));
        if sent.is_some() {
            let edges = [now - 301, now - 300, now + 300, now + 301];
            assert_eq!(edges.map(|now| verifies(body, now)), [false, true, true, false]);
        }
    }

    #[test]
    fn github() {
        let signature = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        assert_verifies_exactly(
            Auth::Github,
            "It's a Secret to Everybody",
            &[("x-hub-signature-256", signature)],
            "Hello, World!",
            None,
        );
    }

    #[test]
    fn standard_webhooks() {
        let headers = [
            ("webhook-id", "msg_p5jXN8AQM9LWM0D4loKWxJek"),
            ("webhook-timestamp", "1614265330"),
            ("webhook-signature", "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="),
        ];
        let secret = ["whsec", "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"].join("_");
        assert_verifies_exactly(Auth::StandardWebhooks, &secret, &headers, r#"{"test": 2432232314}"#, Some(1614265330));
    }

    #[test]
    fn slack() {
        let headers = [
            ("x-slack-request-timestamp", "1531420618"),
            ("x-slack-signature", "v0=a2114d57b48eac39b9ad189dd8316235a7b4a8d21a10bd27519666489c69b503"),
        ];
        let body = "token=xyzz0WbapA4vBCDEFasx0q6G&team_id=T1DC2JH3J&team_domain=testteamnow&channel_id=G8PSS9T3V\
                    &channel_name=foobar&user_id=U2CERLKJA&user_name=roadrunner&command=%2Fwebhook-collect&text=\
                    &response_url=https%3A%2F%2Fhooks.slack.com%2Fcommands%2FT1DC2JH3J%2F397700885554%2F96rGlfmibIGlgcZRskXaIFfN\
                    &trigger_id=398738663015.47445629121.803a0bc887a14d10d2c447fce8b6703c";
        assert_verifies_exactly(Auth::Slack, "8f742231b10e8888abcd99yyyzzz85a5", &headers, body, Some(1531420618));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn nothing_verifies_without_the_secret(
            signature in "(sha256=|v[01][=,]|t=0|[ ,=]|[0-9a-f]{64}|[A-Za-z0-9+/]{43}=|.){0,6}",
            other in "0|.{0,3}",
            body in any::<Vec<u8>>(),
        ) {
            use Auth::*;
            let secrets = [Secret::typed("c2VjcmV0LW9mLXRoZS10ZXN0").unwrap()];
            let presets = [Github, Gitlab, Stripe, Slack, Sentry, Pagerduty, Linear, Grafana, StandardWebhooks];
            for scheme in presets.into_iter().flat_map(Scheme::presets) {
                let others = scheme.id.0.iter().chain(&scheme.timestamp).map(|name| (name, &other));
                let headers = others
                    .chain([(&scheme.header, &signature)])
                    .filter_map(|(name, value)| Some((name.parse().ok()?, value.parse().ok()?)))
                    .collect();
                let verified = Signed::find(&[scheme], &headers).and_then(|signed| signed.verify(&secrets, &body, 0));
                prop_assert_eq!(verified.err().map(|refusal| refusal.status), Some(http::StatusCode::UNAUTHORIZED));
            }
        }
    }
}
