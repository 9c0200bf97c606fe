//! Reading Slack's text, in which `<…>` is a link or a mention, and `& < >` are escaped.

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn unescape(text: &str) -> String {
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

pub fn mentions(text: &str, user: &str) -> bool {
    text.contains(&format!("<@{user}>")) || text.contains(&format!("<@{user}|"))
}

/// Leaves out each mention of the user `without`.
pub fn to_markdown(mut text: &str, without: Option<&str>) -> String {
    let mut markdown = String::new();
    while let Some((before, rest)) = text.split_once('<')
        && let Some((tag, after)) = rest.split_once('>')
    {
        markdown += before;
        markdown += &spell_out(tag, without);
        text = after;
    }
    unescape(&(markdown + text))
}

fn spell_out(tag: &str, without: Option<&str>) -> String {
    let (target, label) = tag.split_once('|').unwrap_or((tag, ""));
    let name = |id| if label.is_empty() { id } else { label };
    match target.split_at_checked(1) {
        Some(("@", user)) if Some(user) == without => String::new(),
        Some((sign @ ("@" | "#"), id)) => format!("{sign}{}", name(id)),
        Some(("!", _)) if !label.is_empty() => label.into(),
        Some(("!", audience)) => format!("@{audience}"),
        // Slack makes a link of whatever looks like an address, even a file's name such as main.rs.
        _ if ["", "http://", "mailto:"].iter().any(|scheme| target.strip_prefix(scheme) == Some(name(target))) => {
            name(target).into()
        }
        _ => format!("[{label}]({target})"),
    }
}
