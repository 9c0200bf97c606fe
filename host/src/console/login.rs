//! From the link that `sluice console` prints to a browser that is signed in.
//!
//! Every token is signed with a key that only the user can read, so any hub can check it. A link is
//! traded, once, for a cookie and a proof. Cookies ignore ports, so other local servers see ours; the
//! proof stays in this origin's own storage. A request needs both.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use axum::Json;
use axum::response::IntoResponse;
use hmac::{Hmac, KeyInit, Mac};
use http::request::Parts;
use http::{HeaderMap, header};
use serde::Deserialize;
use serde_json::json;
use sha2::Sha256;
use subtle::ConstantTimeEq;

use super::{Answer, PATH, failed};
use crate::clock::{self, DAY, MINUTE, Millis, SECOND};
use crate::home::{self, Home};
use crate::hub::Hub;
use crate::ingress::Refusal;

pub const LINK_LIFETIME: Millis = 5 * MINUTE;
const VISIT_LIFETIME: Millis = 30 * DAY;
const PROOF_HEADER: &str = "sluice-proof";

/// What a signature is for, so that none can stand in for another.
const LINK: &str = "link";
const COOKIE: &str = "cookie";
const PROOF: &str = "proof";

pub struct Key(Hmac<Sha256>);

#[derive(Deserialize)]
pub struct SignIn {
    token: String,
}

impl Key {
    pub fn read(home: &Home) -> Option<Self> {
        Self::new(&fs::read(Self::path(home)).ok()?.try_into().ok()?)
    }

    /// Makes a new key, which signs every browser out.
    pub fn renew(home: &Home) -> Result<Self> {
        let secret = random()?;
        home::replace_file(&Self::path(home), &secret)?;
        Ok(Self::new(&secret).expect("HMAC takes a key of any length"))
    }

    pub fn link_token(&self) -> Result<String> {
        self.token(LINK, clock::now() + LINK_LIFETIME)
    }

    pub(super) fn check_visitor(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let proof = headers.get(PROOF_HEADER).ok_or_else(signed_out)?.as_bytes();
        // By value, whatever the name: another local server can set a cookie of our name.
        let lines = headers.get_all(header::COOKIE).iter();
        let pairs = lines.flat_map(|line| line.as_bytes().split(|&byte| byte == b';'));
        let mut cookies = pairs.filter_map(|pair| Some(str::from_utf8(pair).ok()?.split_once('=')?.1));
        let is_ours = |cookie| self.expiry(COOKIE, cookie, clock::now()).is_some() && self.signs(PROOF, cookie, proof);
        if cookies.any(is_ours) { Ok(()) } else { Err(signed_out()) }
    }

    fn new(secret: &[u8; 32]) -> Option<Self> {
        Hmac::new_from_slice(secret).ok().map(Self)
    }

    fn path(home: &Home) -> PathBuf {
        home.state().join("console.key")
    }

    fn token(&self, purpose: &str, expires: Millis) -> Result<String> {
        let claim = format!("{expires}.{}", hex::encode(random::<8>()?));
        Ok(format!("{claim}.{}", self.sign(purpose, &claim)))
    }

    /// `None` unless the token is ours, for this purpose, and still good.
    fn expiry(&self, purpose: &str, token: &str, now: Millis) -> Option<Millis> {
        let (claim, signature) = token.rsplit_once('.')?;
        let expires = claim.split_once('.')?.0.parse().ok()?;
        (self.signs(purpose, claim, signature.as_bytes()) && expires > now).then_some(expires)
    }

    fn sign(&self, purpose: &str, claim: &str) -> String {
        let mac = self.0.clone().chain_update(format!("{purpose}\n{claim}")).finalize().into_bytes();
        // Half is plenty, and keeps a link short.
        hex::encode(&mac[..16])
    }

    fn signs(&self, purpose: &str, claim: &str, signature: &[u8]) -> bool {
        self.sign(purpose, claim).as_bytes().ct_eq(signature).into()
    }
}

pub async fn sign_in(hub: &Hub, key: &Key, head: &Parts, SignIn { token }: SignIn) -> Answer {
    let spent = || Refusal::unauthorized("that link has expired or been used: run `sluice console` for a new one");
    let expires = key.expiry(LINK, &token, clock::now()).ok_or_else(spent)?;
    if !hub.ledger.write(move |books| books.store.spend_link(&token, expires, books.now)).await? {
        return Err(spent());
    }
    let value = key.token(COOKIE, clock::now() + VISIT_LIFETIME).map_err(failed)?;
    // Named by port, so that the consoles of two homes do not sign each other out.
    let host = head.headers.get(header::HOST).and_then(|host| http::uri::Authority::try_from(host.as_bytes()).ok());
    let (port, seconds) = (host.and_then(|host| host.port_u16()).unwrap_or(80), VISIT_LIFETIME / SECOND);
    let cookie = format!("sluice-{port}={value}; Path={PATH}; Max-Age={seconds}; HttpOnly; SameSite=Strict");
    Ok(([(header::SET_COOKIE, cookie)], Json(json!({ "proof": key.sign(PROOF, &value) }))).into_response())
}

pub fn signed_out() -> Refusal {
    Refusal::unauthorized("not signed in: run `sluice console`, and open the link that it prints")
}

pub(super) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_good_for_one_key_one_purpose_and_a_while() {
        let (key, other) = (Key::new(&[1; 32]).unwrap(), Key::new(&[2; 32]).unwrap());
        let token = key.token(LINK, 100).unwrap();
        assert_eq!(key.expiry(LINK, &token, 99), Some(100));
        assert_eq!(key.expiry(LINK, &token, 100), None);
        assert_eq!(key.expiry(COOKIE, &token, 99), None);
        assert_eq!(other.expiry(LINK, &token, 99), None);
        assert_eq!(key.expiry(LINK, &format!("9{token}"), 99), None);
    }
}
