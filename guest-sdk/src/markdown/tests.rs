use unicode_segmentation::UnicodeSegmentation;

use super::Flavor::{Discord, Slack, TelegramHtml};
use super::dialect::GAP;
use super::*;

const FLAVORS: [(Flavor, usize); 3] = [(TelegramHtml, 4096), (Discord, 2000), (Slack, 3000)];
const FAMILY: &str = "👨‍👩‍👧‍👦";

fn markup(markdown: &str, flavor: Flavor) -> String {
    let [part] = <[Part; 1]>::try_from(render(markdown, flavor)).unwrap();
    part.markup
}

fn unescape(html: &str) -> String {
    html.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

/// What is in a part that must be one code block without a language.
fn code_in(part: &Part, flavor: Flavor) -> String {
    let (open, close) = if flavor == TelegramHtml { ("<pre>", "</pre>") } else { ("```\n", "\n```") };
    let code = part.markup.strip_prefix(open).unwrap().strip_suffix(close).unwrap();
    assert!(flavor == TelegramHtml || !code.contains("``"), "{code}");
    assert!(flavor == Discord || !code.contains(['<', '>']), "{code}");
    if flavor == Discord { code.replace(GAP, "") } else { unescape(code).replace(GAP, "") }
}

/// The text of Telegram's HTML, which must be well formed.
fn parse_html(html: &str) -> String {
    let mut pieces = html.split('<');
    let (mut text, mut open) = (pieces.next().unwrap().to_owned(), Vec::new());
    for piece in pieces {
        let (tag, after) = piece.split_once('>').unwrap();
        match tag.strip_prefix('/') {
            Some(name) => assert_eq!(open.pop(), Some(name)),
            None => open.push(tag.split(' ').next().unwrap()),
        }
        assert!(open.iter().all(|name| ["b", "i", "s", "a", "code", "pre", "blockquote"].contains(name)), "{html}");
        text += after;
    }
    assert!(open.is_empty() && !text.contains('>'), "{html}");
    unescape(&text)
}

fn noise(random: &mut fastrand::Rng, most: usize) -> String {
    #[rustfmt::skip]
    const PIECES: [&str; 42] = [
        "word", "two words ", " ", "\n", "\n\n", "*", "**", "_", "~~", "`", "``", "\n```\n", "\n```rust\n", "\n> ",
        "\n- ", "\n  1. ", "\n# ", "\n---\n", "[", "](https://example.com/?a=1&b=\"2\")", "](tg://user?id=1)", "![",
        "<b>", "</pre>", "<!channel>", "<@U1>", "<", ">", "&", "&amp;", "@", "everyone", "@here", "\\", "|",
        "\n|a|b|\n|-|-|\n", "https://example.com/a_b", "é", "漢字", "🇳🇿", FAMILY, "\t",
    ];
    // Drawing on a few of them makes long runs of one construct likely.
    let some: Vec<&str> = (0..random.usize(1..30)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
    (0..random.usize(..most)).map(|_| some[random.usize(..some.len())]).collect()
}

#[test]
fn inline_markup_renders() {
    let text = "**bold *both*** ~~old~~ `a<b` [docs](https://example.com/?a&b) v1.2!";
    assert_eq!(
        markup(text, TelegramHtml),
        "<b>bold</b> <i><b>both</b></i> <s>old</s> <code>a&lt;b</code> \
         <a href=\"https://example.com/?a&amp;b\">docs</a> v1.2!"
    );
    assert_eq!(markup(text, Discord), "**bold** ***both*** ~~old~~ `a<b` [docs](<https://example.com/?a&b>) v1.2!");
    assert_eq!(markup(text, Slack), "*bold* _*both*_ ~old~ `a&lt;b` <https://example.com/?a&amp;b|docs> v1.2!");
    assert_eq!(render(text, TelegramHtml)[0].plain, "bold both old a<b docs (https://example.com/?a&b) v1.2!");
}

#[test]
fn blocks_render() {
    let text =
        "# Plan\n3. one\n   - [x] inner\n4. two\n\n> said\n>\n> twice\n\n```sh\nls\n```\n|a|b|\n|-|-|\n|漢字|[c](d)|";
    let (list, table) = ("3. one\n  • ☑ inner\n4. two", "a    | b\n---- | -----\n漢字 | c (d)");
    assert_eq!(
        markup(text, TelegramHtml),
        format!(
            "<b>Plan</b>\n\n{list}\n\n<blockquote>said\n\ntwice</blockquote>\n\n\
             <pre><code class=\"language-sh\">ls</code></pre>\n\n<pre>{table}</pre>"
        )
    );
    assert_eq!(
        markup(text, Discord),
        format!("**Plan**\n\n{list}\n\n> said\n> \n> twice\n\n```sh\nls\n```\n\n```\n{table}\n```")
    );
}

#[test]
fn text_stays_text() {
    let text = r"a <i>b</i> <!channel> <@U1> @every&#111;ne \*c\* snake_case [me](tg://user?id=1)";
    let visible = |flavor| markup(text, flavor).replace(GAP, "·").replace('\u{ad}', "¬");
    let html = "a &lt;i&gt;b&lt;/i&gt; &lt;!channel&gt; &lt;@U1&gt;";
    assert_eq!(visible(TelegramHtml), format!("{html} @everyone *c* snake_case me (tg://user?id=1)"));
    assert_eq!(visible(Slack), format!("{html} @·everyone ¬*c* snake_case me (tg://user?id=1)"));
    assert_eq!(visible(Discord), r"a \<i>b\</i> \<!channel> \<·@U1> @·everyone \*c\* snake\_case me (tg://user?id=1)");
}

#[test]
fn a_bare_address_is_not_escaped() {
    assert_eq!(markup("(see https://example.com/a_b).", Discord), "(see <https://example.com/a_b>).");
}

#[test]
fn nothing_to_show_is_no_message() {
    for text in ["", " \n\n", "```\n \n```", "#"] {
        assert_eq!(render(text, TelegramHtml), []);
    }
}

#[test]
fn a_long_text_is_cut_between_paragraphs() {
    let paragraph = "word ".repeat(150) + "end";
    let parts = render(&[paragraph.as_str(); 3].join("\n\n"), Discord);
    let texts: Vec<&str> = parts.iter().map(|part| part.markup.as_str()).collect();
    assert_eq!(texts, [&format!("{paragraph}\n\n{paragraph}"), &paragraph]);
}

#[test]
fn a_long_code_block_is_cut_between_lines() {
    let code = ["    if a < b && c { `d` }"; 360].join("\n");
    for (flavor, _) in FLAVORS {
        let parts = render(&format!("```\n{code}\n```"), flavor);
        assert!(parts.len() >= 3);
        assert_eq!(parts.iter().map(|part| code_in(part, flavor)).collect::<Vec<_>>().join("\n"), code);
    }
}

#[test]
fn no_emoji_is_split() {
    for (flavor, _) in FLAVORS {
        let parts = render(&format!("{FAMILY}🇳🇿").repeat(700), flavor);
        let graphemes: Vec<&str> = parts.iter().flat_map(|part| part.markup.graphemes(true)).collect();
        assert_eq!(graphemes, [FAMILY, "🇳🇿"].repeat(700));
    }
}

#[test]
fn a_grapheme_or_an_address_longer_than_a_message_still_goes_out() {
    let url = format!("https://example.com/{}", "a".repeat(5000));
    let pile = format!("e{}", "\u{301}".repeat(9000));
    for (text, shown) in [(format!("<{url}>"), &url), (pile.clone(), &pile)] {
        let parts = render(&text, Slack);
        assert!(parts.iter().all(|part| part.markup.chars().count() <= 3000));
        assert_eq!(&parts.into_iter().map(|part| part.markup).collect::<String>(), shown);
    }
}

#[test]
fn any_code_is_shown_as_it_is() {
    for seed in 0..60 {
        let code = format!("a{}z", noise(&mut fastrand::Rng::with_seed(seed), 1500));
        let fence = "`".repeat(code.matches('`').count() + 3);
        for (flavor, _) in FLAVORS {
            let parts = render(&format!("{fence}\n{code}\n{fence}"), flavor);
            // Only white space is lost, where the code is cut.
            let rest = parts.iter().fold(code.as_str(), |rest, part| {
                rest.trim_start().strip_prefix(code_in(part, flavor).trim_start()).expect("the next piece")
            });
            assert_eq!(rest, "", "seed {seed}");
        }
    }
}

#[test]
fn any_text_makes_valid_parts_and_loses_nothing() {
    let ink = |text: &str| text.split_whitespace().collect::<String>();
    for seed in 0..120 {
        let text = noise(&mut fastrand::Rng::with_seed(seed), 1500);
        for (flavor, limit) in FLAVORS {
            let mut all = String::new();
            for Part { markup, plain } in render(&text, flavor) {
                let counted = if flavor == TelegramHtml { parse_html(&markup) } else { markup };
                for form in [&counted, &plain] {
                    assert!(!form.trim().is_empty() && form.encode_utf16().count() <= limit, "seed {seed}");
                    assert!(flavor != Slack || !(form.contains("<!") || form.contains("<@")), "seed {seed}");
                }
                assert!(flavor == TelegramHtml || counted.matches("```").count() % 2 == 0, "seed {seed}");
                all += &counted;
            }
            assert!(flavor != TelegramHtml || ink(&all) == ink(&walk::read(&text).text), "seed {seed}");
        }
    }
}

#[test]
fn no_prose_mentions_anyone() {
    for seed in 0..300 {
        let text = noise(&mut fastrand::Rng::with_seed(seed), 60).replace(['`', '|', '\t', '~'], "").replace("  ", " ");
        for Part { markup, plain } in [Discord, Slack].into_iter().flat_map(|flavor| render(&text, flavor)) {
            let mentions = |form: &str| ["@everyone", "@here", "<@"].iter().any(|mention| form.contains(mention));
            assert!(!mentions(&markup) && !mentions(&plain), "seed {seed}: {markup}");
        }
    }
}
