//! Tests of the frontmatter parser.

use super::*;

fn faults(frontmatter: &Frontmatter) -> Vec<String> {
    let name =
        |(fault, _): &(Fault, usize)| format!("{fault:?}").split('(').next().unwrap().to_string();
    frontmatter.faults.iter().map(name).collect()
}

#[test]
fn a_description_is_what_its_author_meant() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "Use when: asked \"why\"",
            "Use when: asked \"why\"",
            &["UnquotedColon"],
        ),
        ("Covers these:", "Covers these:", &["UnquotedColon"]),
        (
            "First line\n  then: second",
            "First line then: second",
            &["UnquotedColon"],
        ),
        (
            "\n  Use when: asked\n  or told: so",
            "Use when: asked or told: so",
            &[],
        ),
        (">-\n  One: two\n  three #4", "One: two three #4", &[]),
        ("|\n  One\n  name: two", "One\nname: two", &[]),
        ("|\n\tOne\n\ttwo", "One\ntwo", &["Invalid"]),
        (
            ">\nNot indented\nat all",
            "Not indented at all",
            &["Invalid"],
        ),
        ("Wrapped by\nhand", "Wrapped by hand", &["Invalid"]),
        ("One\n\ttwo", "One two", &["Invalid"]),
        ("'It''s fine'", "It's fine", &[]),
        ("'It's not'", "It's not", &["Invalid"]),
        ("\"Say \"hi\" twice\"", "Say \"hi\" twice", &["Invalid"]),
        ("\"Fast\" or \"slow\"", "\"Fast\" or \"slow\"", &["Invalid"]),
        ("\"Never closed", "Never closed", &["Invalid"]),
        (
            "\"Reads C:\\Users\\me\"",
            "Reads C:\\Users\\me",
            &["Invalid"],
        ),
        ("`git` helper", "`git` helper", &["Invalid"]),
        ("*Bold* start", "*Bold* start", &["Invalid"]),
        ("@team helper", "@team helper", &["Invalid"]),
        ("[Beta] Sorts mail", "[Beta] Sorts mail", &["Invalid"]),
        ("[TODO: fill in]", "[TODO: fill in]", &[]),
        ("{{summary}}", "{{summary}}", &[]),
        ("Splits at --- marks", "Splits at --- marks", &[]),
        (
            "Posts to #general daily",
            "Posts to #general daily",
            &["CutAtHash"],
        ),
        ("#1 helper", "#1 helper", &["CutAtHash"]),
        ("Sorts mail. # shorten this", "Sorts mail.", &[]),
        ("Writes C# code", "Writes C# code", &[]),
        ("true", "true", &[]),
    ];
    for (written, meant, expected) in cases {
        for ending in ["\n", "\r\n"] {
            let text = format!("---\nname: a\ndescription: {written}\nlicense: MIT\n---\nBody\n");
            let frontmatter = Frontmatter::parse(&text.replace('\n', ending));
            assert_eq!(frontmatter.text("description"), Some(*meant), "{written:?}");
            assert_eq!(frontmatter.text("license"), Some("MIT"), "{written:?}");
            assert_eq!(faults(&frontmatter), *expected, "{written:?}");
        }
    }
}

#[test]
fn fields_survive_a_wrong_fence() {
    let cases: &[(&str, &[&str])] = &[
        ("--- \nname: a\ndescription: b\n---\t\nBody", &[]),
        ("---\n  name: a\n  description: b\n---\nBody", &[]),
        ("---\n{name: a, description: b}\n---\nBody", &[]),
        ("---\n\n# note\nname: a\n\ndescription: b\n\n---\nBody", &[]),
        (
            "\n\n---\nname: a\ndescription: b\n---\nBody",
            &["Misplaced"],
        ),
        (
            "<!-- generated\nfile -->\n---\nname: a\ndescription: b\n---\nBody",
            &["Misplaced"],
        ),
        (
            "# Title\n\n---\nname: a\ndescription: b\n---\nBody",
            &["Misplaced"],
        ),
        (
            "```yaml\n---\nname: a\ndescription: b\n---\nBody",
            &["Misplaced"],
        ),
        ("name: a\ndescription: b\n---\nBody", &["Misplaced"]),
        ("—\nname: a\ndescription: b\n—\nBody", &["Misplaced"]),
        ("---\nname: a\ndescription: b\n----\nBody", &["Misplaced"]),
        ("---\nname: a\ndescription: b\n...\nBody", &["Misplaced"]),
        ("---\nname: a\ndescription: b\n\nBody", &["Unclosed"]),
        ("---\nname: a\ndescription: b\n# Title\nBody", &["Unclosed"]),
        (
            "---\nname: a\ndescription: b\n\n# Title\n\nText.\n\n---\nBody",
            &["Unclosed"],
        ),
        ("---\nname:a\ndescription：b\n---\nBody", &["Invalid"]),
        (
            "---\nname: x\nname: a\ndescription: b\n---\nBody",
            &["Duplicate"],
        ),
    ];
    for (text, expected) in cases {
        let frontmatter = Frontmatter::parse(text);
        assert_eq!(
            (frontmatter.text("name"), frontmatter.text("description")),
            (Some("a"), Some("b")),
            "{text:?}"
        );
        assert_eq!(faults(&frontmatter), *expected, "{text:?}");
        assert!(text[frontmatter.extent.end..].ends_with("Body"), "{text:?}");
    }
}

#[test]
fn a_rule_or_an_example_in_the_body_is_not_frontmatter() {
    for text in [
        "",
        "# Title\n\n---\n\nText\n\n---\n",
        "# Title\n\n```yaml\n---\nname: a\n---\n```\n",
    ] {
        assert_eq!(faults(&Frontmatter::parse(text)), ["Missing"], "{text:?}");
    }
}

#[test]
fn scalars_stay_as_written() {
    let frontmatter =
        Frontmatter::parse("---\nname: 007\nmetadata:\n  v: 1.10\n  n: 0x1F\n  1e3: no\n---\n");
    assert_eq!(frontmatter.text("name"), Some("007"));
    assert_eq!(
        frontmatter.field("metadata").unwrap().value.to_string(),
        "v: 1.10, n: 0x1F, 1e3: no"
    );
}

#[test]
fn a_broken_nested_value_keeps_its_shape() {
    let text = "---\nhooks:\n\tStop:\n\t\t- command: echo done: yes\n---\n";
    let frontmatter = Frontmatter::parse(text);
    assert_eq!(
        frontmatter.field("hooks").unwrap().value.leaves(""),
        [("command", "echo done: yes")]
    );
}

#[test]
fn limits_hold_and_the_other_fields_are_still_read() {
    let doubling: String = (1..40)
        .map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}]\n", n - 1))
        .collect();
    let cases = [
        (format!("k0: &a0 x\n{doubling}"), "Alias"),
        (format!("k: {}\n", "[".repeat(30_000)), "Limit"),
        (format!("k:\n{}x\n", "- ".repeat(40)), "Limit"),
        (format!("k: {}\n", "x".repeat(70_000)), "Limit"),
    ];
    for (entries, fault) in cases {
        let frontmatter = Frontmatter::parse(&format!("---\nname: a\n{entries}---\n"));
        assert_eq!(frontmatter.text("name"), Some("a"));
        assert_eq!(faults(&frontmatter), [fault]);
    }
}

#[test]
fn comments_are_kept_for_the_reviewer() {
    let text =
        "---\n# one\nname: a # two\ndescription: \"see #3\"\nmetadata:\n  # four\n  k: v\n---\n";
    let remarks: Vec<&str> = Frontmatter::parse(text)
        .remarks
        .into_iter()
        .map(|range| &text[range])
        .collect();
    assert_eq!(remarks, ["# one", "# two", "# four"]);
}

proptest::proptest! {
    #[test]
    fn every_range_lies_in_the_text(
        text in "(---|name|description|[:#\"'|>&*\\[{ \té—a-]|\r?\n){0,40}",
    ) {
        let frontmatter = Frontmatter::parse(&text);
        let fields = frontmatter.fields.iter().map(|field| &field.range);
        for range in fields.chain(&frontmatter.remarks).chain([&frontmatter.extent]) {
            proptest::prop_assert!(text.get(range.clone()).is_some());
        }
    }
}
