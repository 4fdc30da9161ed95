//! Property tests and fuzzing for the frontmatter parser, the Markdown regions and the repairs.

use proptest::prelude::*;

use super::frontmatter::{self, Frontmatter};
use super::markdown::{self, Kind};
use super::{MAIN_FILE, Skill, references, repair};
use crate::fuzz::{self, seeds};
use crate::snapshot::Snapshot;

/// The frontmatter pane draws the fields and the remarks, and nothing else.
fn frontmatter_loses_nothing(text: &str) {
    let parsed = Frontmatter::parse(text);
    let mut kept = String::new();
    for field in &parsed.fields {
        assert!(text.get(field.range.clone()).is_some());
        kept += &format!("{}{}", field.key, field.value);
    }
    kept.extend(parsed.remarks.iter().map(|remark| &text[remark.clone()]));
    for (_, mark) in seeds::marks(&text[parsed.extent]) {
        assert!(kept.contains(mark), "{mark} is lost from {text:?}");
    }
}

/// Text outside every region would never be scanned.
fn regions_cover_every_word(text: &str) {
    let outline = markdown::outline(text, 0..text.len());
    assert!(outline.blocks.is_sorted_by_key(|block| block.range.start));
    for block in &outline.blocks {
        for range in [&block.range, &block.lead_in, &block.heading] {
            assert!(text.get(range.clone()).is_some(), "{range:?} of {text:?}");
        }
    }
    for reference in references::find(text, &outline) {
        assert!(text.get(reference.range).is_some());
    }
    for (offset, mark) in seeds::marks(text) {
        let holds_it = |block: &markdown::Block| {
            block.range.contains(&offset)
                || matches!(&block.kind, Kind::Code(label) if label.contains(mark))
        };
        assert!(
            outline.blocks.iter().any(holds_it),
            "{mark} is in no region of {text:?}"
        );
    }
}

fn a_repair_keeps_the_words_and_the_body(text: &str) {
    let before = Snapshot::of_texts(&[(MAIN_FILE, text)]);
    // With an invalid folder name, the repair leaves `name` alone.
    let (after, _) = repair::repair(&before, "Not A Name");
    let (before, after) = (Skill::parse(&before), Skill::parse(&after));
    let words = |skill: &Skill| skill.text.replace(|sign: char| !sign.is_alphanumeric(), "");
    assert_eq!(words(&before), words(&after));
    if before
        .frontmatter
        .faults
        .iter()
        .all(|(fault, _)| is_repairable(fault))
    {
        assert_eq!(before.body(), after.body(), "{text:?}");
    }
}

fn is_repairable(fault: &frontmatter::Fault) -> bool {
    use frontmatter::Fault::{CutAtHash, UnquotedColon};
    matches!(fault, UnquotedColon(_) | CutAtHash)
}

const YAML: &str = concat!(
    r"(W|W|W: |\nW: |\n  W: |\ndescription: |\n  - |\n|\r\n| |\t|: | #|",
    r#""|'|\||>|&a |\*a|!W |\[|\]|\{|\}|, |\? |\\){0,20}"#
);

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn every_word_of_the_frontmatter_is_in_a_field_or_a_remark(yaml in YAML) {
        frontmatter_loses_nothing(&seeds::marked(&format!("---\nname: {yaml}\n---\n"), 'W'));
    }

    #[test]
    fn any_frontmatter_survives_a_repair(yaml in YAML) {
        a_repair_keeps_the_words_and_the_body(&format!("---\ndescription: {yaml}\n---\nGo."));
    }

    #[test]
    fn a_written_value_reads_back(value in r#"a[ -~é\n\t]{0,20}z"#) {
        let text = format!("---\nname: {}\n---\n", frontmatter::scalar(&value));
        let parsed = Frontmatter::parse(&text);
        prop_assert_eq!(parsed.text("name"), Some(value.as_str()));
        prop_assert_eq!(parsed.faults, []);
    }

    #[test]
    fn every_word_of_the_body_is_in_a_region(text in seeds::MARKDOWN) {
        regions_cover_every_word(&seeds::marked(&text, 'W'));
    }
}

#[test]
fn tags_and_anchors_are_not_lost() {
    let text = "---\nname: &anchor a\n---\n";
    assert_eq!(
        &text[Frontmatter::parse(text).remarks[0].clone()],
        "&anchor a"
    );
    for yaml in ["name: !W a", "a\n!: W: 1"] {
        frontmatter_loses_nothing(&seeds::marked(&format!("---\n{yaml}\n---\n"), 'W'));
    }
}

#[test]
fn fuzz_frontmatter_and_repair() {
    let heads = seeds::skills().into_iter().map(|text| {
        let end = Frontmatter::parse(&text).extent.end;
        text[..end].to_owned()
    });
    let heads: std::collections::BTreeSet<String> = heads.collect();
    fuzz::text("frontmatter", &Vec::from_iter(heads), |text, _| {
        frontmatter_loses_nothing(text);
        frontmatter_loses_nothing(&seeds::marked(text, 'u'));
        a_repair_keeps_the_words_and_the_body(text);
    });
}

#[test]
fn fuzz_regions() {
    fuzz::text("regions", &seeds::skills(), |text, _| {
        regions_cover_every_word(&seeds::marked(text, 'o'));
    });
}
