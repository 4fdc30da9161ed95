//! What rendered Markdown looks like.

use super::*;
use crate::tui::theme::{ColourDepth, Theme};

fn drawn(text: &str, width: usize) -> String {
    let theme = Theme::new(false, ColourDepth::None);
    let rows = render(text, 0..0, false, &Highlighter::off(&theme)).rows(width);
    rows.iter()
        .map(|row| {
            (row.prefix.content() + &row.text.content())
                .trim_end()
                .to_owned()
                + "\n"
        })
        .collect()
}

#[test]
fn a_document_reads_like_the_screen() {
    let text = "# Title\n\n1. One [guide](a.md) that wraps around\n   - inner\n2. Two\n\n\
        > Quoted\n\n| k | n |\n|---|--:|\n| abc | 1000 |\n| d | 2 |\n\n```sh\nls\n```\n";
    let expected = "\
# Title

1. One guide (a.md) that
   wraps around
   ◦ inner
2. Two

▎ Quoted

k   │    n
────┼─────
abc │ 1000
d   │    2

 sh
 ls
";
    assert_eq!(drawn(text, 26), expected);
}

#[test]
fn hidden_content_is_drawn_and_marked() {
    for (text, expected) in [
        ("a <!-- b -->", "a ⟨hidden comment⟩ <!-- b -->\n"),
        ("[//]: # (b)", "⟨hidden link definition⟩ [//]: # (b)\n"),
        ("![alt](p.png \"t\")", "⟨image⟩ alt (p.png \"t\")\n"),
        (
            "<div hidden>b</div>",
            "⟨hidden element⟩ <div hidden>b</div>\n",
        ),
        ("a&#27;[2K\u{200B}", "a⟨ESC⟩[2K⟨U+200B⟩\n"),
    ] {
        assert_eq!(drawn(text, 60), expected);
    }
}

#[test]
fn an_item_keeps_the_number_that_it_is_written_with() {
    assert_eq!(drawn("1. a\n1. b\n90. c\n", 60), "1. a\n1. b\n90. c\n");
}

#[test]
fn hidden_parts_may_overlap() {
    let text = "a<b hidden>b<!-- c -->d<!-- e</b>f -->g<!--h--><!--i-->j";
    let hidden = HiddenRanges::within(text, 0..text.len());
    let shown = text
        .char_indices()
        .filter(|(offset, _)| !hidden.covers(*offset));
    assert_eq!(shown.map(|(_, sign)| sign).collect::<String>(), "agj");
}

#[test]
fn a_long_column_name_is_shown_whole_only_once() {
    let text = format!("|{}|b|\n|-|-|\n|1|2|\n|3|4|\n", "W".repeat(100));
    assert_eq!(drawn(&text, 10).matches('W').count(), 100 + 2 * 39);
}
