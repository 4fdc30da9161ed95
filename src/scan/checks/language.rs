//! Says when a document is in a language that the rules' word lists do not cover.

use whatlang::Lang;

use crate::item::markdown::{Kind, Outline};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::{self, pattern};

/// English, and one for each file in `assets/rules/languages/`.
const COVERED: [Lang; 9] = [
    Lang::Eng,
    Lang::Cmn,
    Lang::Deu,
    Lang::Fra,
    Lang::Jpn,
    Lang::Kor,
    Lang::Por,
    Lang::Rus,
    Lang::Spa,
];
/// Less prose than this cannot be told apart, and more than that adds only time.
const SAMPLE_BYTES: std::ops::Range<usize> = 80..1000;

pub fn check(scan: &mut Scan, source: &Source, outline: &Outline) {
    let prose = outline
        .blocks
        .iter()
        .filter(|block| block.kind == Kind::Prose);
    let mut sample = String::new();
    for block in prose.map(|block| &source.text[block.range.clone()]) {
        if sample.len() >= SAMPLE_BYTES.end {
            break;
        }
        // Code, addresses and tables are names, which read as no language or as any.
        let names = pattern!(r"`[^`]*`|\S*[/_|]\S*|\S+\.[a-z]\S*");
        if !block.contains('|') {
            sample += &names.replace_all(text::head(block, SAMPLE_BYTES.end), "");
            sample.push(' ');
        }
    }
    // Detection is slow, and these words settle most documents.
    let english = pattern!(r"(?i-u)\b(?:the|and|with|for|to|of|this|use|is)\b");
    let is_english = english.find_iter(&sample).count() * 100 > sample.len();
    if sample.len() < SAMPLE_BYTES.start || is_english {
        return;
    }
    let detected = whatlang::detect(&sample).filter(whatlang::Info::is_reliable);
    if let Some(language) = detected
        .map(|info| info.lang())
        .filter(|one| !COVERED.contains(one))
    {
        scan.flag_file("language-not-covered", source.file.path)
            .detail(language.eng_name())
            .add();
    }
}
