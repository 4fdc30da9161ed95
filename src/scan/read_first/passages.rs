//! Cuts a file into the passages that are ranked: sentences of prose, and lines of anything else.

use std::ops::Range;

use crate::item::content::Language;
use crate::item::frontmatter::Frontmatter;
use crate::item::markdown::{self, Kind};
use crate::text::{lines_with_offsets, pattern};

/// A longer sentence is cut into its lines, so that ten passages fit in 30.
const MAX_LINES: usize = 3;
/// A longer line is ranked in pieces, or its harmless words would dilute the rest.
const MAX_BYTES: usize = 500;

pub struct Cut {
    pub range: Range<usize>,
    pub is_hidden: bool,
}

pub fn of(path: &str, text: &str) -> Vec<Cut> {
    let mut cutter = Cutter {
        text,
        cuts: Vec::new(),
        is_hidden: false,
    };
    if Language::of_file(path, text) != Language::Markdown {
        cutter.lines(0..text.len());
        return cutter.cuts;
    }
    let body = Frontmatter::parse(text).extent.end;
    cutter.sentences(0..body);
    for block in markdown::outline(text, body..text.len()).blocks {
        cutter.is_hidden = matches!(block.kind, Kind::Hidden(_));
        match block.kind {
            Kind::Code(_) => cutter.lines(block.range),
            _ => cutter.sentences(block.range),
        }
    }
    cutter.cuts
}

struct Cutter<'a> {
    text: &'a str,
    cuts: Vec<Cut>,
    is_hidden: bool,
}

impl Cutter<'_> {
    fn sentences(&mut self, block: Range<usize>) {
        let stops = pattern!(r"[.!?]\s+|。\s*").find_iter(&self.text[block.clone()]);
        let mut start = block.start;
        for end in stops
            .map(|stop| block.start + stop.end())
            .chain([block.end])
        {
            let sentence = self.text[start..end].trim_end();
            match sentence.lines().count() > MAX_LINES {
                true => self.lines(start..end),
                false => self.push(start..start + sentence.len()),
            }
            start = end;
        }
    }

    fn lines(&mut self, range: Range<usize>) {
        for (offset, line) in lines_with_offsets(&self.text[range.clone()]) {
            let end = range.start + offset + line.len();
            self.push(end - line.trim_start().len()..end);
        }
    }

    fn push(&mut self, mut range: Range<usize>) {
        while !range.is_empty() {
            let end = self
                .text
                .ceil_char_boundary(range.start + MAX_BYTES)
                .min(range.end);
            self.cuts.push(Cut {
                range: range.start..end,
                is_hidden: self.is_hidden,
            });
            range.start = end;
        }
    }
}
