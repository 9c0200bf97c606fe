//! What `sluice add` shows and writes: no more than the settings call for.

use std::net::IpAddr;

use sluice_guest::manifest::{Address, secret_name};

use crate::{Service, Settings};

impl Settings {
    /// `name` is the one that the adapter is being installed under.
    pub fn manifest(&self, name: &str) -> String {
        let Service { title, auth, hook_help, .. } = self.service;
        let secret = secret_name(name, "WEBHOOK_SECRET");
        let (next, source) = if self.config.poll {
            (
                "News starts now: nothing older is replayed. `sluice status` shows what is being polled.".into(),
                "".into(),
            )
        } else {
            (
                format!(
                    "Give the path /{name} a public address, and add it as a webhook with a secret of your choice.\n{hook_help}"
                ),
                format!("path = '/{name}'\nauth = '{auth}'\nsecret = '{secret}'"),
            )
        };
        let grants = if self.uses_api() { self.grants(&secret_name(name, "TOKEN")) } else { String::new() };
        format!(
            "about = \"Tells the agent of failed builds, new issues, reviews and comments on {title}.\"\n\
             next = '''{next}'''\n[source]\n{source}\n[guest]\n{grants}"
        )
    }

    pub(crate) fn uses_api(&self) -> bool {
        self.config.poll || self.config.replies == Some(true)
    }

    fn grants(&self, token: &str) -> String {
        let (scheme, host) = (self.api.scheme(), self.api.host());
        // A server of one's own may be on a private network. The host sends a token in the clear to no other.
        let private = if scheme == "https" { self.api.to_string() != self.service.api } else { is_local(&self.api) };
        format!(
            "hosts = [{{ url = '{scheme}://{host}', private = {private} }}]\n\
             secrets.{token} = {{ host = '{host}', header = 'Authorization', value = 'Bearer {{}}' }}"
        )
    }
}

fn is_local(api: &Address) -> bool {
    match api.ip() {
        Some(IpAddr::V4(address)) => address.is_loopback() || address.is_private(),
        Some(IpAddr::V6(address)) => address.is_loopback() || address.is_unique_local(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    fn is_local(host: &str) -> bool {
        super::is_local(&format!("http://{host}").try_into().unwrap())
    }

    #[test]
    fn only_an_address_that_is_plainly_private_is_local() {
        assert_eq!(["localhost:80", "127.0.0.1", "10.1.2.3:3000", "[::1]", "[::1]:80"].map(is_local), [true; 5]);
        assert_eq!(["git.example.com", "localhost.example.com", "203.0.113.9:80"].map(is_local), [false; 3]);
    }
}
