//! The parts of a notification that are used.

use std::collections::BTreeMap;

use alerts::Labels;
use sluice_guest::json::{List, Loose, Text};
use sluice_guest::payload;

type Pairs<'a> = Loose<BTreeMap<Text<'a>, Text<'a>>>;

payload! {
    #[serde(rename_all = "camelCase")]
    pub struct Notification<'a> {
        pub status: Text<'a>,
        pub alerts: List<Member<'a>>,
        pub truncated_alerts: Text<'a>,
        pub group_key: Text<'a>,
        pub common_labels: Pairs<'a>,
        #[serde(rename = "externalURL")]
        pub external_url: Text<'a>,
        org_id: Text<'a>,

        // Grafana's, for a notification with no list.
        pub title: Text<'a>,
        pub state: Text<'a>,
        pub message: Text<'a>,
        pub rule_id: Text<'a>,
        pub rule_name: Text<'a>,
        pub rule_url: Text<'a>,
        pub tags: Pairs<'a>,
        pub eval_matches: List<Match<'a>>,
    }

    #[serde(rename_all = "camelCase")]
    pub struct Member<'a> {
        /// Old versions have only the group's, and no fingerprint.
        pub status: Text<'a>,
        pub fingerprint: Text<'a>,
        pub labels: Pairs<'a>,
        pub annotations: Pairs<'a>,
        pub starts_at: Text<'a>,
        #[serde(rename = "generatorURL")]
        pub generator_url: Text<'a>,

        // Grafana's.
        pub values: Pairs<'a>,
        pub value_string: Text<'a>,
        #[serde(rename = "panelURL")]
        pub panel_url: Text<'a>,
        #[serde(rename = "dashboardURL")]
        pub dashboard_url: Text<'a>,
    }

    pub struct Match<'a> {
        pub metric: Text<'a>,
        pub value: Text<'a>,
    }
}

impl Notification<'_> {
    /// Staging and production may send the very same labels to one source.
    pub fn origin(&self) -> (&str, &str) {
        (&self.external_url, &self.org_id)
    }
}

/// Without those whose names mark them as internal.
pub fn visible<'a>(pairs: &'a Pairs) -> Labels<'a> {
    pairs.iter().filter(|(name, _)| !name.starts_with("__")).map(|(name, value)| (&**name, &**value)).collect()
}
