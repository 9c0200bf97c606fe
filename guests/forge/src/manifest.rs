//! What `sluice add` shows and writes: no more than the settings call for.

use std::net::IpAddr;

use crate::{Service, Settings};

impl Settings {
    /// `name` is the one that the adapter is being installed under.
    pub fn manifest(&self, name: &str) -> String {
        let Service { title, auth, hook_help, .. } = self.service;
        let prefix = name.to_uppercase().replace('-', "_");
        let (next, source) = if self.config.poll {
            (
                "News starts now: nothing older is replayed. `sluice status` shows what is being polled.".into(),
                "".into(),
            )
        } else {
            (
                format!(
                    "Give the path /{name} a public address, and add it as a webhook with that secret.\n{hook_help}"
                ),
                format!("path = '/{name}'\nauth = '{auth}'\nsecret = '{prefix}_WEBHOOK_SECRET'"),
            )
        };
        let grants = if self.uses_api() { self.grants(&format!("{prefix}_TOKEN")) } else { String::new() };
        format!(
            "about = \"Tells the agent of failed builds, new issues, reviews and comments on {title}.\"\n\
             next = '''{next}'''\n[source]\n{source}\n[guest]\n{grants}"
        )
    }

    pub(crate) fn uses_api(&self) -> bool {
        self.config.poll || self.config.replies == Some(true)
    }

    fn grants(&self, token: &str) -> String {
        let (scheme, host) = self.origin();
        // A server of one's own may be on a private network. The host sends a token in the clear to no other.
        let private = if scheme == "https" { self.api() != self.service.api } else { is_local(host) };
        format!(
            "hosts = [{{ url = '{scheme}://{host}', private = {private} }}]\n\
             secrets.{token} = {{ host = '{host}', header = 'Authorization', value = 'Bearer {{}}' }}"
        )
    }
}

fn is_local(authority: &str) -> bool {
    let host = authority.rsplit_once(':').filter(|(_, port)| !port.contains(']')).map_or(authority, |(host, _)| host);
    match host.trim_matches(['[', ']']).parse() {
        Ok(IpAddr::V4(address)) => address.is_loopback() || address.is_private(),
        Ok(IpAddr::V6(address)) => address.is_loopback() || address.is_unique_local(),
        Err(_) => host == "localhost",
    }
}

#[cfg(test)]
mod tests {
    use super::is_local;

    #[test]
    fn only_an_address_that_is_plainly_private_is_local() {
        assert_eq!(["localhost:80", "127.0.0.1", "10.1.2.3:3000", "[::1]", "[::1]:80"].map(is_local), [true; 5]);
        assert_eq!(["git.example.com", "localhost.example.com", "203.0.113.9:80"].map(is_local), [false; 3]);
    }
}
