//! A server in operator mode, whose users have credentials files.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use rcgen::{KeyPair, PKCS_ED25519, SigningKey};

use super::*;

const BASE32: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/// A key whose text starts with the letter of its kind: O for an operator, A for an account, U for a user.
struct Nkey {
    kind: u8,
    pair: KeyPair,
}

impl Nkey {
    fn new(kind: u8) -> Self {
        Self { kind: kind - b'A', pair: KeyPair::generate_for(&PKCS_ED25519).unwrap() }
    }

    fn public(&self) -> String {
        spell(&[self.kind << 3], self.pair.public_key_raw())
    }

    fn seed(&self) -> String {
        spell(&[(b'S' - b'A') << 3 | self.kind >> 2, self.kind << 6], &self.pair.serialize_der()[16..48])
    }

    fn vouch_for(&self, subject: &Self, claims: Value) -> String {
        let header = json!({ "typ": "JWT", "alg": "ed25519-nkey" });
        let body = json!({ "iat": 1, "iss": self.public(), "sub": subject.public(), "nats": claims });
        let signed = [header, body].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        format!("{signed}.{}", BASE64_URL_SAFE_NO_PAD.encode(self.pair.sign(signed.as_bytes()).unwrap()))
    }
}

/// In base32, with a CRC-16.
fn spell(prefix: &[u8], key: &[u8]) -> String {
    let bits =
        |bytes: Vec<u8>| bytes.into_iter().flat_map(|byte| (0..8).rev().map(move |at| u16::from(byte >> at & 1)));
    let crc = bits([prefix, key].concat()).fold(0, |crc: u16, bit| (crc << 1) ^ (((crc >> 15) ^ bit) * 0x1021));
    let all: Vec<_> = bits([prefix, key, &crc.to_le_bytes()].concat()).collect();
    let digit = |five: &[u16]| (0..5).fold(0, |digit, at| digit << 1 | five.get(at).unwrap_or(&0));
    all.chunks(5).map(|five| char::from(BASE32[usize::from(digit(five))])).collect()
}

fn use_creds(home: &Home, account: &Nkey, publish: &str, subscribe: &str) {
    let user = Nkey::new(b'U');
    let claims = json!({
        "type": "user", "version": 2, "subs": -1, "data": -1, "payload": -1,
        "pub": { "allow": [publish] }, "sub": { "allow": [subscribe] },
    });
    let block = |name, text| format!("-----BEGIN {name}-----\n{text}\n------END {name}------\n");
    home.write(
        "user.creds",
        block("NATS USER JWT", account.vouch_for(&user, claims)) + &block("USER NKEY SEED", user.seed()),
    );
    home.edit("password = 'NATS_PASSWORD'", "creds = 'user.creds'");
}

#[test]
#[ignore = "needs nats-server"]
fn credentials_files_serve_in_place_of_passwords() {
    let (operator, account) = (Nkey::new(b'O'), Nkey::new(b'A'));
    let limits = json!({ "subs": -1, "data": -1, "payload": -1, "conn": -1, "wildcards": true });
    let settings = format!(
        "operator: {:?}\nresolver: MEMORY\nresolver_preload: {{ {}: {:?} }}",
        operator.vouch_for(&operator, json!({ "type": "operator", "version": 2 })),
        account.public(),
        operator.vouch_for(&account, json!({ "type": "account", "version": 2, "limits": limits })),
    );
    let fleet = Fleet::of(Cluster::configured(1, &settings), Home::new(), "");
    use_creds(&fleet.hub, &account, "sluice.down.*.*", "sluice.up.*.*");
    let home = fleet.home_of("alice");
    use_creds(&home, &account, "sluice.up.alice.*", "sluice.down.alice.*");

    let alice = fleet.laptop_at(home);

    alice.home.edit("'alice'", "'bob'");
    assert_mentions(alice.home.run(&["status"]).failure(), &["must let bob publish"]);
}
