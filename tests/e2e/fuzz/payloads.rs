//! The webhook adapters, on real payloads that are spoiled.

use super::guests::{outcome, source};
use super::*;

#[test]
#[ignore = "needs SLUICE_PAYLOADS"]
fn webhook_adapters_take_any_body() {
    let adapters = ["github", "gitlab", "alertmanager", "sentry", "pagerduty"];
    let home = Home::with(&(adapters.map(|name| source(name, &format!("adapter = '{name}'"))).concat() + UNLIMITED));
    let (mut agent, mut spoiler) = (home.session().topic("*").confirmed(), Spoiler::new());

    for (adapter, service) in adapters.into_iter().zip(adapters).chain([("alertmanager", "grafana")]) {
        let good = samples(service);
        let outcomes = (0..cases()).map(|_| {
            let (name, payload) = spoiler.pick(&good);
            let kind = kind_of(name);
            let caller = home.anonymous().at(&format!("/{adapter}"));
            let caller = caller.header("X-GitHub-Event", kind).header("Sentry-Hook-Resource", kind);
            outcome(&home, &caller, &spoiler.line(payload))
        });
        assert_reached(outcomes, &["accepted", "dropped"].map(String::from));
        assert_unharmed(&home, &mut agent);
    }
}
