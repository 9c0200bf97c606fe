//! Who sent a request.

use std::borrow::Cow;
use std::net::IpAddr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::uri::Authority;
use http::{HeaderMap, header};

use super::Refusal;
use super::signature::{self, Signed, Verified};
use crate::config::{Auth, Scheme, Secret, Secrets, SourceConfig};
use crate::hub::Source;
use crate::{clock, gate, pipeline};

/// A source's secrets, as far as they could be found.
pub struct Credentials {
    tokens: Vec<(String, Secret)>,
    schemes: Vec<Scheme>,
    signing: Vec<Secret>,
    pub problem: Option<String>,
}

impl Credentials {
    pub fn new(source: &SourceConfig, secrets: &Secrets) -> Self {
        let (mut tokens, mut problems) = (Vec::<(String, Secret)>::new(), Vec::new());
        for (sender, name) in &source.tokens {
            match secrets.get(name) {
                Ok(secret) => tokens.push((sender.clone(), secret)),
                Err(missing) => problems.push(missing.to_string()),
            }
        }
        // One of two senders with the same token might be an approver.
        let all = tokens.clone();
        for (sender, _) in
            tokens.extract_if(.., |(_, token)| all.iter().filter(|(_, other)| other == token).count() > 1)
        {
            problems.push(format!("{sender} shares a token with another sender: give each their own"));
        }
        let (schemes, mut signing) = (source.schemes(), Vec::new());
        for name in &source.secret.0 {
            match secrets.get(name) {
                Ok(secret) if schemes.iter().any(|scheme| signature::key(scheme.key, &secret).is_some()) => {
                    signing.push(secret)
                }
                Ok(_) => {
                    problems.push(format!("the secret {name} must be whsec_ and then base64, as the sender shows it"))
                }
                Err(missing) => problems.push(missing.to_string()),
            }
        }
        Self { tokens, schemes, signing, problem: (!problems.is_empty()).then(|| problems.join("; ")) }
    }

    pub fn verify(&self, headers: &HeaderMap, body: &[u8]) -> Result<Verified, Refusal> {
        if self.schemes.is_empty() {
            return Ok(Verified::default());
        }
        Signed::find(&self.schemes, headers)?.verify(&self.signing, body, clock::now())
    }

    /// The headers that an adapter may see, and that are stored.
    pub fn without_credentials(&self, headers: &HeaderMap) -> Vec<(String, String)> {
        let is_credential = |name: &str| {
            ["authorization", "proxy-authorization", "cookie"].contains(&name)
                || self.schemes.iter().any(|scheme| scheme.header.eq_ignore_ascii_case(name))
        };
        let plain = headers.iter().filter(|(name, _)| !is_credential(name.as_str()));
        plain.map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into())).collect()
    }

    pub fn token_holder(&self, headers: &HeaderMap) -> Option<&str> {
        let given = presented_token(headers)?;
        self.tokens.iter().find(|(_, token)| token.matches(&given)).map(|(sender, _)| sender.as_str())
    }
}

/// The sender, who has some role on this source. A signature is only looked for here: checking it takes the body.
pub fn authenticate<'a>(source: &'a Source, headers: &'a HeaderMap) -> Result<&'a str, Refusal> {
    let credentials = &source.credentials;
    if source.config.is_local() {
        require_local(headers)?;
    }
    if let Some(problem) =
        credentials.problem.as_ref().filter(|_| credentials.tokens.is_empty() && credentials.signing.is_empty())
    {
        return Err(Refusal::unavailable(problem));
    }
    match source.config.auth {
        Some(Auth::None) => Ok(gate::THE_SOURCE),
        Some(Auth::Token) => credentials.token_holder(headers).ok_or_else(Refusal::needs_token),
        Some(Auth::Header) => {
            let sender = text_header(headers, "x-sender")?;
            let sender = sender.ok_or_else(|| Refusal::unauthorized("say who you are: send `X-Sender: <name>`"))?;
            let known = source.gate.admits(sender) || source.gate.approves(sender);
            if known { Ok(sender) } else { Err(Refusal::forbidden(gate::denial(&source.name, &source.config, sender))) }
        }
        _ => Signed::find(&credentials.schemes, headers).map(|_| gate::THE_SOURCE),
    }
}

/// A header that is stored or routed on.
pub fn text_header<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<&'a str>, Refusal> {
    let Some(value) = headers.get(name).filter(|value| !value.is_empty()) else { return Ok(None) };
    let text = str::from_utf8(value.as_bytes()).unwrap_or_default();
    pipeline::check_label(name, text).map_err(Refusal::bad_request)?;
    Ok(Some(text))
}

fn presented_token(headers: &HeaderMap) -> Option<Cow<'_, [u8]>> {
    let (scheme, value) = str::from_utf8(headers.get(header::AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        return Some(value.trim().as_bytes().into());
    }
    let pair = BASE64_STANDARD.decode(value.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    let colon = pair.iter().position(|&byte| byte == b':')?;
    Some(pair[colon + 1..].to_vec().into())
}

/// Refuses what reached the loopback port through a browser or a tunnel.
pub fn require_local(headers: &HeaderMap) -> Result<(), Refusal> {
    let text = |name| headers.get(name).map(|value: &http::HeaderValue| value.to_str().unwrap_or_default());
    let host = text("host");
    let sign = if host.is_some_and(|host| !is_loopback(host)) {
        "a foreign Host"
    } else if text("origin").is_some_and(|origin| host.is_none() || origin.strip_prefix("http://") != host)
        || text("sec-fetch-site").is_some_and(|site| !["same-origin", "none"].contains(&site))
    {
        "a foreign Origin"
    } else if headers.keys().any(|name| name == header::FORWARDED || name.as_str().starts_with("x-forwarded-")) {
        "a Forwarded or X-Forwarded header"
    } else {
        return Ok(());
    };
    Err(Refusal::forbidden(format!(
        "this is for local use only, and the request has {sign}: use a source with auth = \"token\""
    )))
}

fn is_loopback(authority: &str) -> bool {
    authority.parse::<Authority>().is_ok_and(|authority| {
        let host = authority.host();
        host.eq_ignore_ascii_case("localhost")
            || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    })
}
