//! Which parts of one block's source a browser would not show. The parts may overlap.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::item::{HiddenIn, html};

#[derive(Default)]
pub struct HiddenRanges {
    /// Each offset at which a part starts or ends.
    pub edges: BTreeMap<usize, Edge>,
}

#[derive(Default)]
pub struct Edge {
    pub starts: Option<HiddenIn>,
    is_hidden_after: bool,
}

impl HiddenRanges {
    pub fn within(text: &str, block: Range<usize>) -> HiddenRanges {
        let source = &text[block.clone()];
        let mut edges: BTreeMap<usize, Edge> = BTreeMap::new();
        if !source.contains('<') {
            return HiddenRanges { edges };
        }
        let mut furthest = 0;
        for (place, range) in html::hidden(source) {
            let (start, end) = (block.start + range.start, block.start + range.end);
            if start <= furthest && furthest < end {
                edges.entry(furthest).or_default().is_hidden_after = true;
            }
            let edge = edges.entry(start).or_default();
            (edge.starts, edge.is_hidden_after) = (Some(place), true);
            furthest = furthest.max(end);
            edges.entry(end).or_default().is_hidden_after = end < furthest;
        }
        HiddenRanges { edges }
    }

    pub fn covers(&self, offset: usize) -> bool {
        let before = self.edges.range(..=offset).next_back();
        before.is_some_and(|(_, edge)| edge.is_hidden_after)
    }
}
