//! The words by which texts are compared: stemmed, in lower case, and without the commonest ones.

use std::sync::LazyLock;

use bm25::{DefaultTokenizer, Tokenizer};

/// Nearly every description has these stems, and a short list of skills would not show that.
const BOILERPLATE: [&str; 5] = ["use", "user", "skill", "ask", "trigger"];

pub struct Terms;

impl Tokenizer for Terms {
    fn tokenize(&self, text: &str) -> Vec<String> {
        of(text)
    }
}

pub fn of(text: &str) -> Vec<String> {
    static ENGLISH: LazyLock<DefaultTokenizer> = LazyLock::new(DefaultTokenizer::default);
    // The tokenizer keeps `file_name` and `report.pdf` whole.
    let mut terms = ENGLISH.tokenize(&text.replace(['_', '.'], " "));
    terms.retain(|term| !BOILERPLATE.contains(&term.as_str()));
    terms
}
