//! One pattern as it was written, and the automata that it has been compiled to so far.

use std::ops::Range;
use std::sync::OnceLock;

use regex_syntax::hir::{Hir, HirKind};

use super::automaton::Automaton;
use super::loosen::loosen;
use super::terms::Terms;

const CHECKED: &str = "patterns are checked when tested or loaded";

#[derive(Default)]
pub struct Pattern {
    written: String,
    parsed: OnceLock<Hir>,
    whole: OnceLock<Automaton>,
    /// If some of its alternatives are terms.
    split: OnceLock<Option<Split>>,
    /// For whole scripts, if that takes another pattern.
    loosened: OnceLock<Option<Automaton>>,
}

/// Many patterns have a term such as `{covert}` among their alternatives. They share its automaton.
pub struct Split {
    pub terms: Vec<String>,
    pub rest: Automaton,
}

fn compile(hir: &Hir, terms: &Terms) -> Automaton {
    Automaton::new(hir, terms).expect(CHECKED)
}

impl Pattern {
    pub fn new(written: &str) -> Pattern {
        Pattern {
            written: written.into(),
            ..Pattern::default()
        }
    }

    pub fn parsed(&self, terms: &Terms) -> &Hir {
        (self.parsed).get_or_init(|| terms.parse(&self.written).expect(CHECKED))
    }

    pub fn whole(&self, terms: &Terms) -> &Automaton {
        (self.whole).get_or_init(|| compile(self.parsed(terms), terms))
    }

    pub fn split(&self, terms: &Terms) -> Option<&Split> {
        let split = || {
            let content = match self.parsed(terms).kind() {
                HirKind::Capture(group) => terms.content_of(group).kind(),
                other => other,
            };
            let HirKind::Alternation(branches) = content else {
                return None;
            };
            let name_of = |branch: &Hir| match branch.kind() {
                HirKind::Capture(group) => terms.named_by(group).map(|(name, _)| name.into()),
                _ => None,
            };
            let named: Vec<String> = branches.iter().filter_map(name_of).collect();
            let others = branches.iter().filter(|branch| name_of(branch).is_none());
            (!named.is_empty()).then(|| Split {
                terms: named,
                rest: compile(&Hir::alternation(others.cloned().collect()), terms),
            })
        };
        self.split.get_or_init(split).as_ref()
    }

    pub fn loosened(&self, terms: &Terms) -> Option<&Automaton> {
        let loosened = || {
            let exact = terms.fill_in(self.parsed(terms));
            let loose = loosen(&exact);
            (loose != exact).then(|| compile(&loose, terms))
        };
        self.loosened.get_or_init(loosened).as_ref()
    }

    pub fn find_iter(&self, terms: &Terms, text: &str) -> impl Iterator<Item = Range<usize>> {
        (self.whole(terms)).find_iter(text, || terms.fill_in(self.parsed(terms)))
    }
}
