//! A pattern is written for one statement. Held against a whole script, it has to find the
//! statement's edges somewhere in the middle.

use regex_syntax::hir::{Hir, HirKind, Look};

use super::terms::map_parts;

/// What separates a statement from those that its values come from, in the text that `from` sees.
pub const STATEMENT_BREAK: u8 = b'\n';

/// Matches in a script wherever `hir` matches within one of its statements. Its terms must be
/// filled in.
pub fn loosen(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Look(Look::Start | Look::StartLF | Look::StartCRLF) => {
            Hir::look(Look::WordStartHalfAscii)
        }
        HirKind::Look(Look::End | Look::EndLF | Look::EndCRLF) => Hir::look(Look::WordEndHalfAscii),
        HirKind::Literal(literal) => {
            let bytes = literal.0.iter().copied();
            Hir::literal(Vec::from_iter(
                bytes.filter(|byte| *byte != STATEMENT_BREAK),
            ))
        }
        _ => map_parts(hir, loosen),
    }
}

#[cfg(test)]
mod tests {
    use super::super::automaton::Automaton;
    use super::super::terms::Terms;
    use super::*;

    fn matches(pattern: &str, script: &str) -> bool {
        let hir = loosen(&regex_syntax::parse(pattern).unwrap());
        let no_terms = Terms::new(&Default::default());
        Automaton::new(&hir, &no_terms).unwrap().is_match(script)
    }

    #[test]
    fn a_statements_edges_are_found_inside_a_script() {
        for pattern in ["^env$", r"\nenv(?:\n|$)", r"(?m)^env\n"] {
            assert!(matches(pattern, "ls; env; ls"), "{pattern}");
        }
        assert!(!matches("^env$", "ls; printenv; environ"));
    }
}
