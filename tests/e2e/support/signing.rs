//! Signing a request.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::Caller;

pub fn mac(key: &[u8], text: &str) -> Vec<u8> {
    Hmac::<Sha256>::new_from_slice(key).unwrap().chain_update(text).finalize().into_bytes().to_vec()
}

impl Caller {
    /// For a request with this `body`.
    pub fn signed_like_github(self, secret: &str, body: &str) -> Self {
        self.header("X-Hub-Signature-256", &format!("sha256={}", hex::encode(mac(secret.as_bytes(), body))))
    }
}
