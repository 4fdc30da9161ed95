//! The rules, explained: for the terminal, and as the reference in `docs/rules.md`.

use super::{BOLD, DIM, PLAIN, paint, safe, style_of};
use crate::scan::Rulebook;
use crate::scan::rules::{Example, Rule};
use crate::text::{one_line, visible, width};

pub fn list(book: &Rulebook) -> String {
    let row = |rule: &&Rule| {
        let severity = book.severity_of(rule);
        vec![
            (DIM, rule.group().into()),
            (BOLD, rule.id.clone()),
            (style_of(severity), severity.name().into()),
            (PLAIN, rule.title.clone()),
        ]
    };
    super::text::table(&book.rules().iter().map(row).collect::<Vec<_>>())
}

fn example(example: &Example) -> String {
    let text = match example {
        Example::Body(body) => body.clone(),
        Example::Files(files) => files
            .iter()
            .map(|(path, text)| format!("{path}: {}", text.trim()))
            .collect::<Vec<_>>()
            .join(" ; "),
    };
    let lines: Vec<String> = visible::block(&text)
        .lines()
        .map(one_line)
        .filter(|line| !line.is_empty())
        .collect();
    width::truncate(&crate::scan::mask_secrets(&lines.join(" ⏎ ")), 160)
}

/// Why a rule matters and what to do about it, each with its label.
pub fn explanation(rule: &Rule) -> [(&'static str, String); 2] {
    [
        ("Why", rule.reason.clone()),
        ("Fix", rule.remedy.to_string()),
    ]
}

/// What a rule flags and what it passes, each with its label.
pub fn examples(rule: &Rule) -> impl Iterator<Item = (&'static str, String)> {
    let flags = rule.matches.iter().map(|text| ("Flags", example(text)));
    flags.chain(rule.ignores.iter().map(|text| ("Passes", example(text))))
}

pub fn explain(book: &Rulebook, rule: &Rule) -> String {
    let severity = book.severity_of(rule);
    let rows: Vec<_> = explanation(rule)
        .into_iter()
        .chain(examples(rule))
        .map(|(label, text)| vec![(DIM, label.into()), (PLAIN, text)])
        .collect();
    let heading = [
        paint(BOLD, &safe(&rule.id)),
        paint(style_of(severity), severity.name()),
        paint(DIM, &safe(rule.group())),
    ];
    format!(
        "{}\n{}\n\n{}",
        heading.join("  "),
        safe(&rule.title),
        super::text::table(&rows)
    )
}

pub fn reference(book: &Rulebook) -> String {
    let mut out = String::from(
        "# Rule reference\n\n\
         Generated from the rule files by `skillvet rules --format markdown`; \
         edit the rules, not this page.\n\
         Each severity is the rule's own, before [context](findings.md#context) \
         raises or lowers it.\n\
         The examples are inert, and run as tests.\n",
    );
    for rules in book
        .rules()
        .chunk_by(|one, next| one.group() == next.group())
    {
        out += &format!("\n## {}\n", rules[0].group());
        for rule in rules {
            out += &format!(
                "\n### {}\n\n**{}.** {}. {}\n\nFix: {}\n",
                rule.id,
                book.severity_of(rule).name(),
                rule.title,
                rule.reason,
                rule.remedy
            );
            let examples: String = examples(rule)
                .map(|(label, text)| format!("{label:<7} {text}\n"))
                .collect();
            if !examples.is_empty() {
                out += &format!("\n```text\n{examples}```\n");
            }
        }
    }
    // A team's rules come from a repository, so their text is untrusted.
    visible::block(&out)
}
