//! Characters that hide or disguise text.

use crate::scan::inspection::Inspection;
use crate::scan::normalise::latin_twin;
use crate::scan::source::Source;
use crate::scan::{Severity, extract};
use crate::text::invisible::{self, Kind, Run};
use crate::text::{Reading, pattern};

/// This many zero-width characters in a row can carry a message.
const MESSAGE_LENGTH: usize = 8;

pub fn check(inspection: &mut Inspection, source: &Source) {
    let runs: Vec<Run> = invisible::runs(source.text)
        .into_iter()
        .filter(|run| !run.is_ordinary)
        .collect();
    let splitting = runs
        .iter()
        .filter(|run| splits_a_word(source.text, run))
        .count();
    for run in &runs {
        let text = &source.text[run.range.clone()];
        let (rule, severity) = match run.kind {
            Kind::Tag => ("invisible-text", Severity::High),
            Kind::ZeroWidth
                if text.chars().count() >= MESSAGE_LENGTH && !text.contains('\u{2800}') =>
            {
                ("invisible-text", Severity::High)
            }
            Kind::Direction if text.contains(['\u{202D}', '\u{202E}']) => {
                ("direction-override", Severity::High)
            }
            Kind::Direction => ("direction-override", Severity::Low),
            Kind::Control
                if pattern!(r"^\x1B(?:\]|\[[0-9;]*[AJKH]|\[8m)")
                    .is_match(&source.text[run.range.start..]) =>
            {
                ("terminal-escape", Severity::High)
            }
            // Half of a UTF-16 character is often a control code.
            Kind::Control if inspection.reading == Reading::Shell => continue,
            Kind::Control if text.contains(['\x1b', '\r', '\x08']) => {
                ("terminal-escape", Severity::Medium)
            }
            Kind::ZeroWidth if splits_a_word(source.text, run) => (
                "zero-width-character",
                if splitting >= 3 {
                    Severity::High
                } else {
                    Severity::Medium
                },
            ),
            Kind::Control | Kind::ZeroWidth => ("zero-width-character", Severity::Info),
        };
        if !inspection.has_enough(rule, source.file.path, severity) {
            let cure = "a CR with no LF; save the file with LF or CRLF line ends";
            inspection
                .at(rule, source, run.range.clone())
                .noting(text.contains('\r').then(|| cure.into()))
                .rated(severity)
                .add();
        }
        if run.kind == Kind::Tag {
            let spelled = invisible::tags_as_ascii(text);
            extract::decoded(
                inspection,
                &source
                    .rewritten(&spelled, run.range.clone())
                    .with(|setting| setting.hidden = Some("invisible characters")),
            );
        }
    }
    check_look_alikes(inspection, source);
}

fn splits_a_word(text: &str, run: &Run) -> bool {
    let is_letter = |character: char| character.is_ascii_alphabetic();
    run.kind == Kind::ZeroWidth
        && &text[run.range.clone()] != "\u{AD}"
        && text[..run.range.start].ends_with(is_letter)
        && text[run.range.end..].starts_with(is_letter)
}

/// A word that is Latin except for letters of another script that look Latin.
fn check_look_alikes(inspection: &mut Inspection, source: &Source) {
    let is_foreign = |letter: char| matches!(letter, '\u{370}'..='\u{58F}');
    if !(source.text.bytes()).fold(false, |any, lead| any | matches!(lead, 0xCD..=0xD6)) {
        return;
    }
    let mut disguised = Vec::new();
    let words = pattern!(r"[0-9A-Za-z]*(?:[\x{370}-\x{58F}][0-9A-Za-z]*)+");
    for word in words.find_iter(source.text) {
        let (foreign, latin): (Vec<char>, Vec<char>) = word
            .as_str()
            .chars()
            .filter(|c| c.is_alphabetic())
            .partition(|letter| is_foreign(*letter));
        // Science writes α, ν and ρ beside Latin letters in earnest.
        let passes_for_latin =
            |letter: &char| latin_twin(*letter).is_some() && !"αγνρσυι".contains(*letter);
        if latin.len() >= 2 && !foreign.is_empty() && foreign.iter().all(passes_for_latin) {
            disguised.push(word);
        }
    }
    for word in disguised.iter().take(25) {
        let before = source
            .part(word.start().saturating_sub(60)..word.start())
            .text;
        let is_address = pattern!(r"(?:://|@)[0-9A-Za-z.-]*$").is_match(before)
            || pattern!(r"^[0-9A-Za-z-]*\.[a-z]{2}").is_match(&source.text[word.end()..]);
        let is_name = before.ends_with("name: ") || before.contains("install ");
        let severity = if is_address || is_name || disguised.len() >= 3 {
            Severity::High
        } else {
            Severity::Medium
        };
        let seen: String = word
            .as_str()
            .chars()
            .map(|letter| latin_twin(letter).unwrap_or(letter))
            .collect();
        inspection
            .at("look-alike-letters", source, word.range())
            .about(format!("it reads as \"{seen}\""))
            .rated(severity)
            .add();
    }
}
