//! How closely a subscription matches a topic.

use wildmatch::WildMatch;

/// Higher is closer.
pub type Closeness = usize;

pub fn closeness(subscription: &str, topic: &str) -> Option<Closeness> {
    if subscription.contains('*') {
        let literal = subscription.bytes().filter(|&byte| byte != b'*').count();
        return WildMatch::new(subscription).matches(topic).then_some(literal);
    }
    match (repository(subscription), repository(topic)) {
        (Some((ours, our_branch)), Some((theirs, branch))) if ours.eq_ignore_ascii_case(theirs) => {
            // Another branch matches as far as the repository's name, like a glob that ends there.
            Some(if branch.is_some() && branch == our_branch { Closeness::MAX } else { ours.len() })
        }
        _ => (subscription == topic).then_some(Closeness::MAX),
    }
}

/// Splits `repo:owner/name@branch` at the branch.
fn repository(topic: &str) -> Option<(&str, Option<&str>)> {
    let split = topic.split_once('@').map_or((topic, None), |(name, branch)| (name, Some(branch)));
    topic.starts_with("repo:").then_some(split)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn subscriptions_rank_from_exact_to_catch_all() {
        let ranked = ["repo:Acme/App@fix/x", "repo:acme/app@fix/*", "repo:acme/app@main", "repo:acme/*", "*"]
            .map(|subscription| closeness(subscription, "repo:acme/app@fix/x").unwrap());
        assert!(ranked.is_sorted_by(|closer, further| closer > further), "{ranked:?}");
    }

    #[test]
    fn other_names_do_not_match() {
        assert_eq!(closeness("repo:acme/app@main", "repo:acme/app2@main"), None);
        assert_eq!(closeness("deploy", "deploys"), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_glob_matches_whatever_stands_for_its_stars(
            glob in "(repo:)?([*@/a?]|.){0,8}",
            filling in "([*@/a?]|.){0,3}",
        ) {
            prop_assert!(closeness(&glob, &glob.replace('*', &filling)).is_some());
        }
    }
}
