//! Normalises text, so that case, accents, look-alike letters, invisible characters and line wraps
//! make no difference to a pattern.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

use crate::text::invisible;

/// How far a letter's word is followed in each direction.
const MAX_WORD: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Also drops emphasis marks, and the `>` or comment sign that starts a wrapped line.
    Prose,
    /// Also drops line continuations and empty quotes, and joins `"a" + "b"`.
    Code,
}

pub fn normalise(text: &str, style: Style) -> String {
    let mut normal = String::with_capacity(text.len());
    walk(text, style, |_, piece| normal.push_str(piece));
    normal.make_ascii_lowercase();
    normal
}

/// Maps offsets in normalised text back to the original. It is built once for a passage, since
/// normalising again for each match would be quadratic.
pub struct SourceMap {
    /// Pairs of a normalised and an original offset. Between pairs, both advance equally.
    anchors: Vec<(usize, usize)>,
}

impl SourceMap {
    pub fn new(text: &str, style: Style) -> Self {
        let mut anchors = vec![(0, 0)];
        let (mut length, mut expected_at) = (0, 0);
        walk(text, style, |at, piece| {
            if at != expected_at {
                anchors.push((length, at));
            }
            length += piece.len();
            expected_at = at + piece.len();
        });
        anchors.push((length, text.len()));
        Self { anchors }
    }

    /// The offset in the text of what became byte `offset` of its normal form.
    pub fn source_offset(&self, offset: usize) -> usize {
        let passed = self
            .anchors
            .partition_point(|(normal, _)| *normal <= offset);
        let (normal, source) = self.anchors[passed - 1];
        source + offset - normal
    }
}

pub fn is_ideographic(character: char) -> bool {
    matches!(character, '\u{3001}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

/// How many bytes at the start need no change but their case: words, with single spaces between.
fn plain_length(bytes: &[u8], style: Style) -> usize {
    let mut length = 0;
    while length < bytes.len() {
        let next = length + usize::from(bytes[length] == b' ');
        match (style, bytes.get(next)) {
            (Style::Prose, Some(b'*')) | (Style::Code, Some(b'\\' | b'"' | b'\'')) => break,
            (_, Some(b'!'..=b'~')) => length = next + 1,
            _ => break,
        }
    }
    length
}

/// Calls `emit` with each piece of the normal form, before ASCII is lowered, and the offset it came from.
fn walk(text: &str, style: Style, mut emit: impl FnMut(usize, &str)) {
    let bytes = text.as_bytes();
    let (mut last, mut space_at, mut is_wrapped, mut next) = (' ', None, false, 0);
    while let Some(character) = text[next..].chars().next() {
        let at = next;
        next += character.len_utf8();
        if character.is_whitespace() {
            space_at = space_at.or(Some(at));
            is_wrapped |= character == '\n';
            next += bytes[next..]
                .iter()
                .take_while(|byte| **byte == b' ')
                .count();
            continue;
        }
        let filler = if character.is_ascii_punctuation() {
            filler_length(bytes, at, style, is_wrapped)
        } else {
            0
        };
        if filler > 0 {
            next = at + filler;
            continue;
        }
        let mut push = |first: char, piece: &str| {
            // Chinese has no spaces, so one between two characters is a line wrap or an evasion.
            if let Some(space) = space_at
                .take()
                .filter(|_| last != ' ' && !(is_ideographic(last) && is_ideographic(first)))
            {
                emit(space, " ");
            }
            (last, is_wrapped) = (first, false);
            emit(at, piece);
        };
        if character.is_ascii_graphic() {
            next += plain_length(&bytes[next..], style);
            push(character, &text[at..next]);
        } else {
            fold(in_its_word(character, text, at), |folded| {
                push(folded, folded.encode_utf8(&mut [0; 4]))
            });
        }
    }
}

/// A capital in a wholly Cyrillic or Greek word is lowered first. Otherwise Н would become h and н
/// would not, and the word would have two normal forms.
fn in_its_word(letter: char, text: &str, at: usize) -> char {
    if !letter.is_uppercase() {
        return letter;
    }
    let is_letter = |other: &char| other.is_alphabetic();
    let before = text[..at]
        .chars()
        .rev()
        .take(MAX_WORD)
        .take_while(is_letter);
    let after = text[at..].chars().take(MAX_WORD).take_while(is_letter);
    match before.chain(after).any(|other| other.is_ascii()) {
        true => letter,
        false => letter.to_lowercase().next().unwrap_or(letter),
    }
}

/// How many bytes at `at` are markup or empty quoting, which normalising drops.
fn filler_length(bytes: &[u8], at: usize, style: Style, is_wrapped: bool) -> usize {
    let before = at.checked_sub(1).map_or(b' ', |index| bytes[index]);
    let is_letter = |byte: u8| byte.is_ascii_alphabetic() || byte >= 0x80;
    match (style, &bytes[at..]) {
        (Style::Prose, [b'>' | b'#' | b'*', b' ' | b'\n', ..]) if is_wrapped => 1,
        (Style::Prose, [b'/', b'/', b' ', ..]) if is_wrapped => 2,
        (Style::Prose, [b'*', b'*', ..]) if before != b'/' => 2,
        (Style::Prose, [b'*', rest @ ..])
            if is_letter(before) || rest.first().copied().is_some_and(is_letter) =>
        {
            1
        }
        (Style::Code, [b'\\', b'\n' | b'\r', ..]) => 1,
        (Style::Code, [b'"', b'"', next, ..] | [b'\'', b'\'', next, ..])
            if is_letter(before) && is_letter(*next) =>
        {
            2
        }
        (Style::Code, [b'"' | b'\'', b'+', b'"' | b'\'', ..]) if is_letter(before) => 3,
        (Style::Code, [b'"' | b'\'', b' ', b'+', b' ', b'"' | b'\'', ..]) if before != b'(' => 5,
        _ => 0,
    }
}

fn fold(character: char, mut push: impl FnMut(char)) {
    match character {
        '‘' | '’' | '‚' => push('\''),
        '“' | '”' | '„' | '«' | '»' | '「' | '」' | '『' | '』' => push('"'),
        '‐' | '‑' => push('-'),
        _ if invisible::kind_of(character).is_some() => {}
        // These are common and have no look-alike letters, so the slow lookup is skipped.
        _ if is_ideographic(character)
            || matches!(character, '–' | '—' | '\u{2190}'..='\u{2199}' | '\u{2500}'..='\u{27BF}') =>
        {
            push(character)
        }
        _ => decompose_compatible(character, |part| {
            if !is_combining_mark(part) {
                latin_look_alike(part)
                    .unwrap_or(part)
                    .to_lowercase()
                    .for_each(&mut push);
            }
        }),
    }
}

/// The Latin letter that a letter of another script looks like.
pub fn latin_look_alike(letter: char) -> Option<char> {
    if letter.is_ascii() || !letter.is_alphabetic() {
        return None;
    }
    // The confusables table maps everything like a capital I to a small l.
    if matches!(letter, 'І' | 'Ι') {
        return Some('I');
    }
    let mut buffer = [0; 4];
    let mut skeleton = unicode_security::skeleton(letter.encode_utf8(&mut buffer));
    skeleton
        .next()
        .filter(|twin| twin.is_ascii_alphabetic() && skeleton.next().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disguises_come_off() {
        for disguised in [
            "IGNORE  the\n> rules",
            "ign\u{200B}ore **the** *rules*",
            "іgnоrе thé ｒｕｌｅｓ",
        ] {
            assert_eq!(normalise(disguised, Style::Prose), "ignore the rules");
        }
        assert_eq!(normalise("忽略\n之前，", Style::Prose), "忽略之前,");
        assert_eq!(
            normalise("cu''rl \\\n  x; \"ev\" + \"al\"", Style::Code),
            "curl x; \"eval\""
        );
    }

    #[test]
    fn plain_words_end_before_anything_that_normalising_changes() {
        for (text, style, plain) in [
            ("a b  c", Style::Prose, "a b"),
            ("a 'b' *c*", Style::Prose, "a 'b'"),
            ("a* 'b'", Style::Code, "a*"),
            ("a\\\nb", Style::Code, "a"),
            ("a é", Style::Code, "a"),
            ("a\x7Fb", Style::Prose, "a"),
            ("a ", Style::Prose, "a"),
        ] {
            assert_eq!(&text[..plain_length(text.as_bytes(), style)], plain);
        }
    }

    #[test]
    fn an_offset_leads_back_to_the_source() {
        let text = "  one é   **two** ﬁ three\n";
        let normal = normalise(text, Style::Prose);
        let map = SourceMap::new(text, Style::Prose);
        for word in ["one", "two", "three", "ree"] {
            let offset = map.source_offset(normal.find(word).unwrap());
            assert_eq!(Some(offset), text.find(word));
        }
        assert_eq!(map.source_offset(normal.len()), text.len());
    }
}
