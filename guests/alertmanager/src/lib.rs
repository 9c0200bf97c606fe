//! Alerts from Prometheus Alertmanager, and from Grafana, whose webhooks have the same form.

mod payload;
#[cfg(test)]
mod tests;

use alerts::words::{field, link};
use alerts::{Alert, Settings, announce, fingerprint, parsed};
use sluice_guest::Result;
use sluice_guest::adapter::{Handled, Request};
use sluice_guest::json::first;

use crate::payload::{Member, Notification, visible};

sluice_guest::webhook!(on_request);
sluice_guest::setup!(Settings::read);
sluice_guest::manifest!(describe);

/// These come first among an alert's annotations.
const MAIN_ANNOTATIONS: [&str; 5] = ["summary", "description", "message", "runbook_url", "runbook"];
const ANNOTATIONS: usize = 6;

fn describe(name: &str) -> Result<String> {
    let (auth, next) = if name.contains("grafana") {
        ("grafana", "In Grafana, add a Webhook contact point for {path}, with {secret} as its HMAC signature's secret.")
    } else {
        ("token", "In alertmanager.yml, add a webhook for {path}, with {secret} as its authorization's credentials.")
    };
    Ok(alerts::manifest(name, auth, "Alerts from Alertmanager or Grafana, without repeats or flaps.", next))
}

fn on_request(request: Request) -> Result<Handled> {
    parsed(&request.body, |group: Notification| {
        let mut alerts: Vec<_> = group.alerts.iter().filter_map(|member| listed(&group, member)).collect();
        if alerts.is_empty() {
            alerts.extend(unlisted(&group));
        }
        alerts.extend(truncated(&group));
        match (alerts.is_empty(), group.state.some()) {
            (false, _) => announce(&alerts),
            (true, Some(state)) => alerts::other_event(state, &[field("rule", &group.rule_name)]),
            (true, None) => Ok(Handled::dropped("the notification has no alerts")),
        }
    })
}

fn listed<'a>(group: &'a Notification, member: &'a Member) -> Option<Alert<'a>> {
    let (labels, mut annotations) = (visible(&member.labels), Vec::from_iter(visible(&member.annotations)));
    if labels.is_empty() && annotations.is_empty() {
        return None;
    }
    let firing = first(&[&member.status, &group.status]) != "resolved";
    annotations.sort_by_key(|(name, _)| MAIN_ANNOTATIONS.iter().position(|main| main == name).unwrap_or(usize::MAX));
    annotations.truncate(if firing { ANNOTATIONS } else { 0 });

    let mut lines: Vec<_> = annotations.iter().map(|(name, text)| field(name, text)).collect();
    if firing {
        lines.extend([
            field("values", &values(member)),
            field("since", &member.starts_at),
            link("link", &[&member.generator_url, &group.external_url]),
            link("dashboard", &[&member.panel_url, &member.dashboard_url]),
        ]);
    }
    Some(Alert {
        id: fingerprint((group.origin(), &*member.fingerprint, &labels)),
        firing,
        title: labels.get("alertname").unwrap_or(&"an alert with no name").to_string(),
        labels,
        lines,
        episode: member.starts_at.some(),
        ..Alert::default()
    })
}

fn values(member: &Member) -> String {
    let values = visible(&member.values);
    if values.is_empty() { member.value_string.to_string() } else { pairs(values) }
}

fn pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    pairs.into_iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
}

/// Grafana's legacy alerting, and its custom payloads, have one alert and no list.
fn unlisted<'a>(group: &'a Notification) -> Option<Alert<'a>> {
    let (title, state) = (group.rule_name.some().or(group.title.some())?, first(&[&group.status, &group.state]));
    if ["pending", "paused"].contains(&state) {
        return None;
    }
    let values = pairs(group.eval_matches.iter().map(|found| (&*found.metric, &*found.value)));
    let mut labels = visible(&group.tags);
    labels.extend((state == "no_data").then_some(("state", state)));
    Some(Alert {
        id: fingerprint((group.origin(), &*group.rule_id, title)),
        firing: !["ok", "resolved"].contains(&state),
        title: title.into(),
        labels,
        lines: vec![field("message", &group.message), field("values", &values), link("link", &[&group.rule_url])],
        is_detailed: state != "no_data",
        ..Alert::default()
    })
}

/// Stands for the alerts beyond the sender's `max_alerts`, so that a change in their number is news.
fn truncated<'a>(group: &'a Notification) -> Option<Alert<'a>> {
    let count = group.truncated_alerts.number().unwrap_or(0);
    (count > 0 && &*group.status != "resolved").then(|| Alert {
        id: fingerprint((group.origin(), &*group.group_key, count)),
        firing: true,
        title: format!("{count} more that the sender left out"),
        labels: visible(&group.common_labels),
        lines: vec![link("link", &[&group.external_url])],
        ..Alert::default()
    })
}
