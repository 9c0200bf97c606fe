//! Puts secrets into what a guest sends, and takes them out of what it gets.

use std::borrow::Cow;

use anyhow::{Context, Result};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE_NO_PAD};
use http::{HeaderMap, HeaderName, HeaderValue};
use memchr::memmem;

use crate::config::{GuestConfig, Origin, PLACEHOLDER, Secret, SecretGrant, Secrets};

const SCRUBBED: &[u8] = b"[secret]";
/// Shorter forms would match ordinary text.
const SHORTEST_ENCODED: usize = 8;

#[derive(Clone, Default, PartialEq)]
pub struct BoundSecrets {
    places: Vec<(SecretGrant, Secret)>,
    /// Each secret, in the forms in which a server commonly repeats one. In lower case.
    forms: Vec<String>,
}

impl BoundSecrets {
    pub fn find(settings: &GuestConfig, secrets: &Secrets) -> Result<Self> {
        let mut bound = Self::default();
        for (name, places) in &settings.secrets {
            let secret = secrets.get(name)?;
            bound.forms.extend(forms(secret.expose()));
            bound.places.extend(places.0.iter().map(|place| (place.clone(), secret.clone())));
        }
        bound.forms.sort();
        bound.forms.dedup();
        Ok(bound)
    }

    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// `path` must have no dot segments left in it.
    pub fn add_to_request(&self, target: &Origin, path: &mut String, headers: &mut HeaderMap) -> Result<()> {
        let mut in_headers: Vec<_> =
            self.bound_to(target).filter_map(|(place, secret)| Some((place.header.as_ref()?, place, secret))).collect();
        in_headers.retain(|(_, place, _)| place.under.as_ref().is_none_or(|under| path.starts_with(under)));
        in_headers.sort_by_key(|(_, place, _)| place.under.as_ref().map(String::len));
        for (header, place, secret) in in_headers {
            let value = place.value.as_deref().unwrap_or(PLACEHOLDER).replace(PLACEHOLDER, secret);
            let value = HeaderValue::try_from(value).context("a secret has characters that a header cannot")?;
            headers.insert(HeaderName::try_from(header)?, value);
        }
        let in_path = self.bound_to(target).find_map(|(place, secret)| {
            let template = place.path.as_ref()?;
            let rest = path.strip_prefix(&template.replace(PLACEHOLDER, ""))?;
            Some(template.replace(PLACEHOLDER, secret) + rest)
        });
        if let Some(filled) = in_path {
            *path = filled;
        }
        Ok(())
    }

    pub fn add_to_frame(&self, target: &Origin, frame: String) -> String {
        let mut fields =
            self.bound_to(target).filter_map(|(place, secret)| Some((place.field.as_ref()?, secret))).peekable();
        let Some(mut json) = fields.peek().and_then(|_| serde_json::from_str::<serde_json::Value>(&frame).ok()) else {
            return frame;
        };
        let filled =
            fields.filter_map(|(field, secret)| json.pointer_mut(field).map(|slot| *slot = secret.into())).count();
        if filled == 0 { frame } else { json.to_string() }
    }

    /// Ignores case, which servers change in names, hex and percent signs.
    pub fn scrub<'a>(&self, bytes: &'a [u8]) -> Cow<'a, [u8]> {
        if self.forms.is_empty() {
            return bytes.into();
        }
        let lower = bytes.to_ascii_lowercase();
        let spans = self.forms.iter().flat_map(|form| memmem::find_iter(&lower, form).map(|at| (at, at + form.len())));
        let mut spans: Vec<_> = spans.collect();
        spans.sort_unstable();
        let (mut clean, mut copied) = (Vec::new(), 0);
        for (start, end) in spans {
            if start >= copied {
                clean.extend([&bytes[copied..start], SCRUBBED].concat());
            }
            copied = copied.max(end);
        }
        if copied == 0 { bytes.into() } else { [&clean, &bytes[copied..]].concat().into() }
    }

    /// Leaves out any header that has a secret in its name.
    pub fn scrub_headers(&self, headers: &HeaderMap) -> Result<HeaderMap> {
        let kept = headers.iter().filter(|(name, _)| matches!(self.scrub(name.as_ref()), Cow::Borrowed(_)));
        kept.map(|(name, value)| Ok((name.clone(), HeaderValue::from_bytes(&self.scrub(value.as_bytes()))?))).collect()
    }

    pub fn scrub_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.scrub(text.as_bytes())).into_owned()
    }

    fn bound_to(&self, target: &Origin) -> impl Iterator<Item = (&SecretGrant, &str)> {
        let bound = self.places.iter().filter(|(place, _)| target.is_named(&place.host));
        bound.map(|(place, secret)| (place, secret.expose()))
    }
}

fn forms(secret: &str) -> impl Iterator<Item = String> {
    let quoted = serde_json::Value::from(secret).to_string();
    let json = quoted[1..quoted.len() - 1].to_owned();
    let percent: String = form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    // In base64, whatever comes before it: the whole groups of three bytes, at each alignment.
    let groups = (0..3).filter_map(|skip| secret.as_bytes().get(skip..)).map(|rest| &rest[..rest.len() / 3 * 3]);
    let base64 =
        groups.flat_map(|groups| [BASE64_STANDARD_NO_PAD.encode(groups), BASE64_URL_SAFE_NO_PAD.encode(groups)]);
    let encoded = [json.replace('/', r"\/"), json, percent.replace('+', "%20"), percent, hex::encode(secret)];
    let encoded = encoded.into_iter().chain(base64).filter(|form| form.len() >= SHORTEST_ENCODED);
    encoded.chain([secret.into()]).map(|form| form.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use base64::prelude::BASE64_STANDARD;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn secrets_that_overlap_leave_nothing_of_either() {
        let bound = BoundSecrets { places: Vec::new(), forms: forms("one-two").chain(forms("two-three")).collect() };
        assert_eq!(bound.scrub_text("<one-two-three> <two-three>"), "<[secret]> <[secret]>");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_secret_does_not_come_back_plain_or_encoded(secret in "[A-Z0-9:/+\"]{16,40}", around in "[a-z ]{0,5}") {
            let bound = BoundSecrets { places: Vec::new(), forms: forms(&secret).collect() };
            let text = format!("{around}{secret}{around}");
            prop_assert_eq!(bound.scrub_text(&text), format!("{around}[secret]{around}"));
            let encodings = [
                serde_json::to_string(&text).unwrap(),
                form_urlencoded::byte_serialize(text.as_bytes()).collect(),
                BASE64_STANDARD.encode(&text),
                hex::encode_upper(&text),
                text.to_lowercase(),
            ];
            for encoded in encodings {
                let scrubbed = bound.scrub_text(&encoded);
                prop_assert!(scrubbed.contains("[secret]") && scrubbed.len() < 40, "{}", scrubbed);
            }
        }
    }
}
