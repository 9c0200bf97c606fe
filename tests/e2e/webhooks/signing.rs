//! Signs as each service says that it does, without the host's table of presets.

use std::time::{SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::SECRET;
use crate::support::{Caller, Home, mac};

pub const PRESETS: [&str; 10] =
    ["github", "gitlab", "standard-webhooks", "svix", "stripe", "slack", "sentry", "pagerduty", "linear", "grafana"];

#[derive(Clone)]
pub struct Delivery {
    pub preset: &'static str,
    /// Whose way of signing it uses.
    pub style: &'static str,
    pub secret: &'static str,
    pub id: String,
    pub sent: u64,
    pub body: Option<String>,
}

impl Delivery {
    pub fn to(preset: &'static str) -> Self {
        let id = format!("id-{}", fastrand::u64(..));
        Self { preset, style: preset, secret: SECRET, id, sent: now(), body: None }
    }

    pub fn of(self, body: impl ToString) -> Self {
        Self { body: Some(body.to_string()), ..self }
    }

    /// By default, what every preset looks for in one, spaced so that only the raw bytes verify.
    pub fn body(&self) -> String {
        let usual = json!({ "id": self.id, "event_id": self.id, "webhookTimestamp": self.sent * 1000, "text": "žluť" });
        self.body.clone().unwrap_or(format!(" {usual:#}\r\n"))
    }

    /// Posts it, and returns the id of a message that must have this `outcome`.
    #[track_caller]
    pub fn expect(&self, home: &Home, outcome: &str) -> String {
        self.caller(home).post(self.body()).id_if(outcome)
    }

    /// Posts what must be refused, and returns why it was.
    #[track_caller]
    pub fn refusal(&self, home: &Home) -> String {
        self.caller(home).post(self.body()).expect(401).into()
    }

    pub fn caller(&self, home: &Home) -> Caller {
        let caller = home.anonymous().at(&format!("/{}", self.preset));
        self.headers().iter().fold(caller, |caller, (name, value)| caller.header(name, value))
    }

    fn headers(&self) -> Vec<(&'static str, String)> {
        let (id, sent, body) = (self.id.clone(), self.sent.to_string(), self.body());
        let hex = |before: &str| hex::encode(mac(self.secret.as_bytes(), &format!("{before}{body}")));
        let standard = |names: [&'static str; 3]| {
            let signature = mac(&BASE64_STANDARD.decode(self.secret).unwrap(), &format!("{id}.{sent}.{body}"));
            let list = format!("v1a,AAAA v1,AAAA v1,{}", BASE64_STANDARD.encode(signature));
            names.into_iter().zip([id.clone(), sent.clone(), list]).collect()
        };
        match self.style {
            "github" => vec![("X-Hub-Signature-256", format!("sha256={}", hex(""))), ("X-GitHub-Delivery", id)],
            "gitlab" => vec![("X-Gitlab-Token", self.secret.into()), ("Idempotency-Key", id)],
            "standard-webhooks" => standard(["webhook-id", "webhook-timestamp", "webhook-signature"]),
            "svix" => standard(["svix-id", "svix-timestamp", "svix-signature"]),
            "stripe" => vec![("Stripe-Signature", format!("t={sent},v1=00,v1={},v0=00", hex(&format!("{sent}."))))],
            "slack" => vec![
                ("X-Slack-Signature", format!("v0={}", hex(&format!("v0:{sent}:")))),
                ("X-Slack-Request-Timestamp", sent),
            ],
            "sentry" => vec![("Sentry-Hook-Signature", hex("")), ("Request-ID", id)],
            "pagerduty" => vec![("X-PagerDuty-Signature", format!("v1=00, v1={}", hex(""))), ("X-Webhook-Id", id)],
            "linear" => vec![("Linear-Signature", hex("")), ("Linear-Delivery", id)],
            "grafana" => vec![("X-Grafana-Alerting-Signature", hex(""))],
            other => panic!("no way to sign for {other}"),
        }
    }
}

pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs()
}
