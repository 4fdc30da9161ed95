//! Characters that hide or disguise text.

use super::encoded;
use crate::item::HiddenIn;
use crate::scan::Severity;
use crate::scan::normalise::latin_look_alike;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::invisible::{self, Kind, Run};
use crate::text::{Decoding, pattern};

/// This many zero-width characters in a row can carry a message.
const MESSAGE_LENGTH: usize = 8;

pub fn check(scan: &mut Scan, source: &Source) {
    // Binary data that was once saved as text has control codes and stray letters by chance.
    let is_mangled = source.text.matches('\u{FFFD}').count() * 10 > source.text.len();
    let mut runs = invisible::runs(source.text);
    runs.retain(|run| !run.is_ordinary && (!is_mangled || run.kind == Kind::Tag));
    let splitting = runs.iter().filter(|run| splits_a_word(source.text, run));
    let split_severity = match splitting.count() {
        0..3 => Severity::Medium,
        _ => Severity::High,
    };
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
            Kind::Control if scan.decoding == Decoding::Shell => continue,
            Kind::Control if text.contains(['\x1b', '\r', '\x08']) => {
                ("terminal-escape", Severity::Medium)
            }
            Kind::ZeroWidth if splits_a_word(source.text, run) => {
                ("zero-width-character", split_severity)
            }
            Kind::Control | Kind::ZeroWidth => ("zero-width-character", Severity::Info),
        };
        if !scan.is_at_limit(rule, source.file.path, severity) {
            let advice = "a CR with no LF; save the file with LF or CRLF line ends";
            scan.flag(rule, source, run.range.clone())
                .note(text.contains('\r').then(|| advice.into()))
                .severity(severity)
                .add();
        }
        if run.kind == Kind::Tag {
            let spelled = invisible::tags_as_ascii(text);
            let message = source.derived(&spelled, run.range.clone());
            let message =
                message.with(|context| context.hidden = Some(HiddenIn::InvisibleCharacters));
            encoded::check_decoded(scan, &message);
        }
    }
    if !is_mangled {
        check_look_alikes(scan, source);
    }
}

fn splits_a_word(text: &str, run: &Run) -> bool {
    let is_letter = |character: char| character.is_ascii_alphabetic();
    run.kind == Kind::ZeroWidth
        && &text[run.range.clone()] != "\u{AD}"
        && text[..run.range.start].ends_with(is_letter)
        && text[run.range.end..].starts_with(is_letter)
}

/// Flags Latin words that contain Greek or Cyrillic look-alikes.
fn check_look_alikes(scan: &mut Scan, source: &Source) {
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
        // Scientific text really does use α, ν and ρ beside Latin letters.
        let passes_for_latin =
            |letter: &char| latin_look_alike(*letter).is_some() && !"αγνρσυι".contains(*letter);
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
            .map(|letter| latin_look_alike(letter).unwrap_or(letter))
            .collect();
        scan.flag("look-alike-letters", source, word.range())
            .detail(format!("it reads as \"{seen}\""))
            .severity(severity)
            .add();
    }
}
