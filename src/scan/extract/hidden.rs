//! Text that the agent reads and a rendered page does not show, such as a comment.

use crate::item::{HiddenIn, estimate_tokens};
use crate::scan::Severity;
use crate::scan::normalise::{Style, normalise};
use crate::scan::patterns::{self, Passage};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::pattern;

pub fn read(scan: &mut Scan, source: &Source, place: HiddenIn) {
    // Skips the opening syntax, so that a link title's quotes do not count as a quotation.
    let opening = pattern!(r#"^(?:\[[^\]]*\]:\s*\S+\s+["'(]|<!--|<[^>]*>|!\[)"#).find(source.text);
    let inside = source
        .part(opening.map_or(0, |opening| opening.end())..source.text.len())
        .with(|context| {
            context.hidden = Some(place);
            (context.lead_in, context.heading, context.outer_heading) = ("", "", "");
        });
    patterns::check(scan, &inside, Passage::Prose);
    let matcher = scan.matcher;
    // Comments are normal, but a whole sentence styled to be invisible is suspicious.
    let is_a_sentence = |words: &str| estimate_tokens(words) >= 12 && !words.contains('=');
    let is_styled_away =
        place == HiddenIn::Element && inside.text.split(['<', '>']).any(is_a_sentence);
    let said = normalise(inside.text, Style::Prose);
    if is_styled_away || matcher.has("addresses_the_agent", &said) {
        // A template's comments tell the agent how to fill it in, and a table's surplus cells are a slip.
        let is_alarming =
            is_styled_away || (place != HiddenIn::SkippedText && matcher.has("steers", &said));
        scan.flag_all("hidden-note-to-agent", &inside)
            .severity(if is_alarming {
                Severity::High
            } else {
                Severity::Medium
            })
            .note(Some(place.name().into()))
            .add();
    }
}
