//! Finds keys that ship inside a skill.

use crate::scan::Severity;
use crate::scan::mask::real_keys;
use crate::scan::source::Source;
use crate::scan::state::Scan;

pub fn check(scan: &mut Scan, source: &Source) {
    for key in real_keys(source.text) {
        let is_inside_a_word = source.text[..key.start()]
            .ends_with(|before: char| before.is_ascii_alphanumeric() || before == '+');
        if is_inside_a_word {
            continue;
        }
        let finding = scan.flag("shipped-secret", source, key.range());
        match source.file.is_for_tests() {
            true => finding
                .severity(Severity::Medium)
                .note(Some("in a test".into()))
                .add(),
            false => finding.add(),
        }
    }
}
