//! An adapter's `config` table, and which events it passes.

use serde::Deserialize;
use sluice_guest::Result;
use sluice_guest::adapter::{Batch, Handled};
use sluice_guest::manifest::Address;

use crate::{News, Reading, place};

/// What differs between the services.
pub struct Service {
    pub title: &'static str,
    /// The signature preset.
    pub auth: &'static str,
    pub api: &'static str,
    pub can_poll: bool,
    /// The events that pass unless the settings drop them.
    pub news: &'static [&'static str],
    /// Where and how to add the webhook.
    pub hook_help: &'static str,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    api: Option<String>,
    pass: Vec<String>,
    drop: Vec<String>,
    /// If unset, replies go out wherever a token is granted.
    pub replies: Option<bool>,
    pub poll: bool,
    pub repos: Vec<String>,
    pub poll_seconds: Option<u32>,
}

pub struct Settings {
    pub service: &'static Service,
    pub config: Config,
    pub api: Address,
}

impl Settings {
    pub fn read(service: &'static Service) -> Result<Self> {
        let config: Config = sluice_guest::config()?;
        let Config { api, poll, repos, poll_seconds, .. } = &config;
        if !service.can_poll && (*poll || !repos.is_empty() || poll_seconds.is_some()) {
            return Err(format!("{} cannot be polled: use its webhook", service.title).into());
        }
        if let Some(repo) = repos.iter().find(|repo| !place::is_repo(repo)) {
            return Err(format!("{repo:?} in `repos` must be like \"owner/name\"").into());
        }
        if *poll_seconds == Some(0) {
            return Err("`poll_seconds` must be at least 1".into());
        }
        let api = Address::try_from(api.as_deref().unwrap_or(service.api).to_owned()).ok();
        let Some(api) = api.filter(|api| api.scheme().starts_with("http") && !api.host().is_empty()) else {
            return Err(format!("`api` must be an address like {:?}", service.api).into());
        };
        Ok(Self { service, config, api })
    }

    pub fn decide(&self, reading: Reading) -> Handled {
        let News { event, message, withdraw } = match reading {
            Reading::News(news) => *news,
            Reading::Nothing(reason) => return Handled::dropped(reason),
        };
        let handled = self.objection(&event).map_or_else(|| Handled::message(message), Handled::dropped);
        Handled { batch: Batch { withdraw, ..handled.batch }, ..handled }
    }

    /// The closest rule decides: `kind.action`, then `kind`, then `*`, then the service's defaults.
    fn objection(&self, event: &str) -> Option<String> {
        let names = [event, event.split_once('.').map_or(event, |(kind, _)| kind), "*"];
        for name in names {
            if self.config.drop.iter().any(|rule| rule == name) {
                return Some(format!("{name:?} is in `drop` in the adapter's config"));
            }
            if self.config.pass.iter().any(|rule| rule == name) {
                return None;
            }
        }
        let is_news = names.iter().any(|name| self.service.news.contains(name));
        (!is_news)
            .then(|| format!("{event} does not pass by default: to get it, add it to `pass` in the adapter's config"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SERVICE: Service = Service {
        title: "Hub",
        auth: "",
        api: "https://hub.test",
        can_poll: true,
        news: &["issue.open"],
        hook_help: "",
    };

    fn settings(json: &str) -> Result<Settings> {
        sluice_guest::set_config(json);
        Settings::read(&SERVICE)
    }

    #[test]
    fn the_closest_rule_decides() {
        for (config, expected) in [
            ("{}", [true, false, false]),
            (r#"{"pass": ["push"]}"#, [true, false, true]),
            (r#"{"pass": ["*"], "drop": ["issue"]}"#, [false, false, true]),
            (r#"{"pass": ["issue.close"], "drop": ["*"]}"#, [false, true, false]),
            (r#"{"pass": ["issue", "push"], "drop": ["push"]}"#, [true, true, false]),
        ] {
            let settings = settings(config).unwrap();
            let passes = ["issue.open", "issue.close", "push"].map(|event| settings.objection(event).is_none());
            assert_eq!(passes, expected, "{config}");
        }
    }

    #[test]
    fn a_bad_setting_is_refused_by_name() {
        for (key, value) in [
            ("api", r#""hub.test""#),
            ("api", r#""https://user@hub.test""#),
            ("api", r#""https://hub.test'""#),
            ("repos", r#"["app"]"#),
            ("poll_seconds", "0"),
            ("pas", "[]"),
        ] {
            let error = settings(&format!(r#"{{"{key}": {value}}}"#)).err().unwrap();
            assert!(error.to_string().contains(key), "{error}");
        }
    }
}
