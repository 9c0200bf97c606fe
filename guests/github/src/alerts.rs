//! Dependabot, code scanning and secret scanning.

use forge::{News, Place, trust};
use sluice_guest::json::{Loose, Text};
use sluice_guest::payload;

use crate::parts::Event;

payload! {
    pub struct Alert<'a> {
        number: Text<'a>,
        html_url: Text<'a>,
        dependency: Loose<Dependency<'a>>,
        security_advisory: Loose<Finding<'a>>,
        security_vulnerability: Loose<Vulnerability<'a>>,
        rule: Loose<Finding<'a>>,
        most_recent_instance: Loose<Instance<'a>>,
        secret_type: Text<'a>,
    }

    struct Dependency<'a> {
        package: Loose<Package<'a>>,
        manifest_path: Text<'a>,
    }

    struct Package<'a> {
        name: Text<'a>,
    }

    struct Finding<'a> {
        severity: Text<'a>,
        summary: Text<'a>,
        description: Text<'a>,
    }

    struct Vulnerability<'a> {
        first_patched_version: Loose<Version<'a>>,
    }

    struct Version<'a> {
        identifier: Text<'a>,
    }

    struct Instance<'a> {
        r#ref: Text<'a>,
    }
}

impl Alert<'_> {
    pub fn read(&self, event: Event) -> News {
        let Event { kind, action, repo, .. } = event;
        let place = Place { branch: self.most_recent_instance.r#ref.strip_prefix("refs/heads/"), ..Place::repo(repo) };
        let name = format!("{} {}", kind.replace('_', " "), self.number);
        let is_closed = matches!(action, "fixed" | "dismissed" | "auto_dismissed" | "closed_by_user" | "resolved");
        let headline = format!("Security: {name} {} in {place}", action.replace('_', " "));
        let news = News::of_source(kind, action, place, &headline).line(&self.finding(place)).line(&self.html_url);
        let news = news.urgent(!is_closed && self.security_advisory.severity == *"critical");
        news.state(&format!("{repo} {name}"), is_closed)
    }

    fn finding(&self, place: Place) -> String {
        let Dependency { package, manifest_path } = &*self.dependency;
        if let Some(package) = package.name.some() {
            let Finding { severity, summary, .. } = &*self.security_advisory;
            let fixed = self.security_vulnerability.first_patched_version.identifier.or("no version yet");
            format!("{package} in {manifest_path}, {severity}, fixed in {fixed}: {summary}")
        } else if let Some(rule) = self.rule.description.some() {
            // Off the repository's own branches, a fork's workflow may have written the rule.
            trust::name(&format!("{}: {rule}", self.rule.severity), place.branch.is_some())
        } else {
            self.secret_type.to_string()
        }
    }
}
