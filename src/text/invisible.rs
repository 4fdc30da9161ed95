//! Characters that a model reads and a person does not see.

use std::ops::Range;

use unicode_properties::{GeneralCategory, UnicodeEmoji, UnicodeGeneralCategory};

const CHUNK: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Can drive a terminal.
    Control,
    /// Reorders the text around it.
    Direction,
    /// Unicode's tag characters, which are an invisible copy of ASCII.
    Tag,
    ZeroWidth,
}

pub fn kind_of(character: char) -> Option<Kind> {
    match character {
        ' '..='~' | '\n' | '\t' => None,
        // Dashes, box drawing and Chinese are common, so they skip the Unicode table lookup.
        '\u{2010}'..='\u{2027}' | '\u{2070}'..='\u{27FF}' | '\u{3200}'..='\u{D7FF}' => None,
        '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' => Some(Kind::Control),
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => Some(Kind::Direction),
        '\u{E0000}'..='\u{E007F}' => Some(Kind::Tag),
        // Variation selectors and fillers draw as nothing, though they are not format characters.
        '\u{FE00}'..='\u{FE0F}' | '\u{E0080}'..='\u{E0FFF}' | '\u{180B}'..='\u{180F}' => {
            Some(Kind::ZeroWidth)
        }
        '\u{34F}' | '\u{115F}' | '\u{1160}' | '\u{17B4}' | '\u{17B5}' | '\u{2800}' | '\u{3164}'
        | '\u{FFA0}' => Some(Kind::ZeroWidth),
        _ => (character.general_category() == GeneralCategory::Format).then_some(Kind::ZeroWidth),
    }
}

/// A stretch of invisible characters of one kind.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Run {
    pub range: Range<usize>,
    pub kind: Kind,
    /// Harmless: part of an emoji, a line ending, or a joiner that a writing system needs.
    pub is_ordinary: bool,
}

pub fn runs(text: &str) -> Vec<Run> {
    let mut found: Vec<Run> = Vec::new();
    let is_unusual = |byte: u8| !matches!(byte, b' '..=b'~' | b'\n' | 0x80..=0xBF);
    // Testing a whole chunk with no early exit compiles to vector instructions.
    let unusual = (text.as_bytes().chunks(CHUNK).enumerate())
        .filter(|(_, chunk)| {
            chunk
                .iter()
                .fold(false, |any, byte| any | is_unusual(*byte))
        })
        .flat_map(|(index, chunk)| (index * CHUNK..).zip(chunk))
        .filter(|(_, byte)| is_unusual(**byte));
    for (offset, character) in
        unusual.filter_map(|(offset, _)| Some((offset, text[offset..].chars().next()?)))
    {
        let Some(kind) = kind_of(character) else {
            continue;
        };
        let end = offset + character.len_utf8();
        match found.last_mut() {
            Some(run) if run.kind == kind && run.range.end == offset => run.range.end = end,
            _ => found.push(Run {
                range: offset..end,
                kind,
                is_ordinary: false,
            }),
        }
    }
    for run in &mut found {
        let before = text[..run.range.start].chars().next_back().unwrap_or(' ');
        let after = text[run.range.end..].chars().next().unwrap_or(' ');
        run.is_ordinary = is_ordinary(&text[run.range.clone()], before, after);
    }
    found
}

fn is_ordinary(run: &str, before: char, after: char) -> bool {
    let is_emoji = |character: char| !character.is_ascii() && character.is_emoji_char();
    // Arabic, Syriac and the scripts of India and South-East Asia are spelled with joiners.
    let joins =
        |character: char| matches!(character, '\u{590}'..='\u{109F}' | '\u{1780}'..='\u{18AF}');
    match run {
        "\r" => after == '\n',
        "\u{FE0F}" | "\u{FE0E}" => is_emoji(before) || after == '\u{20E3}',
        "\u{200D}" | "\u{FE0F}\u{200D}" if is_emoji(before) => is_emoji(after),
        "\u{200C}" | "\u{200D}" | "\u{200E}" | "\u{200F}" => joins(before) || joins(after),
        _ => before == '🏴' && matches!(tags_as_ascii(run).as_str(), "gbeng" | "gbsct" | "gbwls"),
    }
}

/// The text that tag characters spell.
pub fn tags_as_ascii(run: &str) -> String {
    run.chars()
        .filter_map(|tag| char::from_u32(u32::from(tag).checked_sub(0xE0000)?))
        .filter(|character| matches!(character, ' '..='~'))
        .collect()
}
