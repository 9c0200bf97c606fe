//! The web console, as its page calls it, and then in a browser.

mod browser;
mod chat;
mod login;
mod messages;
mod scale;

use serde_json::{Value, json};

use crate::support::{Caller, Home, PATIENCE, within};

/// A browser that has signed in.
pub struct Visitor {
    hub: Caller,
    cookie: String,
    proof: String,
}

impl Visitor {
    /// Needs a hub to be running.
    pub fn of(home: &Home) -> Self {
        let visitor = Self::with(home, &new_token(home));
        home.ready_hub();
        visitor
    }

    fn with(home: &Home, token: &str) -> Self {
        let response = signing_in(home).post(json!({ "token": token }).to_string());
        let answer: Value = serde_json::from_str(response.expect(200)).unwrap();
        let cookie = response.header("Set-Cookie").split(';').next().unwrap().into();
        Self { hub: home.anonymous(), cookie, proof: answer["proof"].as_str().unwrap().into() }
    }

    /// `endpoint` may have a query.
    pub fn at(&self, endpoint: &str) -> Caller {
        let caller = self.hub.clone().at(&format!("/console/api/{endpoint}"));
        caller.header("Cookie", &self.cookie).header("Sluice-Proof", &self.proof)
    }

    #[track_caller]
    fn get(&self, endpoint: &str) -> Value {
        serde_json::from_str(self.at(endpoint).get().expect(200)).unwrap()
    }

    #[track_caller]
    fn post(&self, endpoint: &str, body: Value) -> Value {
        serde_json::from_str(self.at(endpoint).post(body.to_string()).expect(200)).unwrap()
    }

    /// Waits until an endpoint's answer meets `condition`, and returns it.
    #[track_caller]
    fn when(&self, endpoint: &str, condition: impl Fn(&Value) -> bool) -> Value {
        within(PATIENCE, &format!("{endpoint} is as expected"), || Some(self.get(endpoint)).filter(&condition))
    }
}

fn signing_in(home: &Home) -> Caller {
    home.anonymous().at("/console/api/sign-in")
}

#[track_caller]
fn new_token(home: &Home) -> String {
    token_in(home, &home.run(&["console", "--no-open"]).success())
}

#[track_caller]
fn token_in(home: &Home, link: &str) -> String {
    link.trim().strip_prefix(&format!("http://{}/console#", home.address)).expect(link).into()
}

/// Something that `redact` takes for a GitHub token.
fn credential() -> String {
    format!("ghp_{}", "a1".repeat(18))
}
