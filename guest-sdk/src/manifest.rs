//! Pieces for the manifest of a guest that talks to one service.
//!
//! ```
//! use sluice_guest::manifest::{Address, secret_name};
//!
//! let api = Address::try_from("http://127.0.0.1:8081/api/".to_owned())?;
//! assert_eq!(format!("{api}/users"), "http://127.0.0.1:8081/api/users");
//! assert_eq!(api.grant(), r#"{ url = "http://127.0.0.1:8081", private = true }"#);
//! assert_eq!((api.host(), api.path()), ("127.0.0.1:8081", "/api"));
//! assert_eq!(secret_name("work-bot", "TOKEN"), "WORK_BOT_TOKEN");
//! # sluice_guest::Result::<()>::Ok(())
//! ```

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};

use serde::Deserialize;

/// A service's address, as a setting. It shows without a final slash, and holds nothing that TOML must escape.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(try_from = "String")]
pub struct Address {
    scheme: String,
    host: String,
    path: String,
}

impl Address {
    /// With its port, if it has one: the `host` of a secret's place.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// Empty, or with a slash at its start.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn scheme(&self) -> &str {
        &self.scheme
    }

    /// If the host is written as one, or is `localhost`.
    pub fn ip(&self) -> Option<IpAddr> {
        let has_port = |(_, port): &(&str, &str)| port.parse::<u16>().is_ok();
        match self.host.rsplit_once(':').filter(has_port).map_or(&*self.host, |(name, _)| name) {
            "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
            name => name.trim_matches(['[', ']']).parse().ok(),
        }
    }

    pub fn is_loopback(&self) -> bool {
        self.ip().is_some_and(|ip| ip.is_loopback())
    }

    /// The same server, for WebSockets.
    pub fn websocket(&self) -> Self {
        Self { scheme: self.scheme.replace("http", "ws"), ..self.clone() }
    }

    /// An item of `hosts`, in TOML.
    pub fn grant(&self) -> String {
        let origin = format!("\"{}://{}\"", self.scheme, self.host);
        if self.is_loopback() { format!("{{ url = {origin}, private = true }}") } else { origin }
    }
}

impl TryFrom<String> for Address {
    type Error = String;

    fn try_from(url: String) -> Result<Self, String> {
        let is_simple = url.chars().all(|c| c.is_ascii_alphanumeric() || ":/.-_[]".contains(c));
        let is_known = |(scheme, _): &(&str, &str)| is_simple && ["https", "http", "wss", "ws"].contains(scheme);
        let Some((scheme, rest)) = url.trim_end_matches('/').split_once("://").filter(is_known) else {
            return Err("expected an address such as \"https://api.example.com\", with no user or query".into());
        };
        let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        Ok(Self { scheme: scheme.into(), host: host.to_ascii_lowercase(), path: path.into() })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}://{}{}", self.scheme, self.host, self.path)
    }
}

/// A secret's name for the guest installed as `guest`, so that two installs have a secret each.
pub fn secret_name(guest: &str, suffix: &str) -> String {
    let stem = guest.to_ascii_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let lead = if stem.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
    format!("{lead}{stem}_{suffix}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_address_is_private() {
        let is_private = |url: &str| Address::try_from(url.to_owned()).unwrap().grant().contains("private");
        assert!(
            ["http://localhost", "ws://127.0.0.1:1/a", "http://[::1]", "http://[::1]:80"].into_iter().all(is_private)
        );
        assert!(
            !["https://example.com", "https://localhost.example.com", "http://10.0.0.1"].into_iter().any(is_private)
        );
    }

    #[test]
    fn an_address_cannot_add_to_the_manifest() {
        for url in ["example.com", "https://", "https://a\"\ntools = true", "https://me@example.com", "ftp://a"] {
            assert!(Address::try_from(url.to_owned()).is_err(), "{url}");
        }
    }
}
