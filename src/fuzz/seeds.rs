//! What the fuzzer starts from: the bundled skills, and the examples of the rules.

use std::path::Path;

const RULE_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rule_files.rs"));

/// A pattern for Markdown in which each `W` stands for a word.
pub const MARKDOWN: &str = concat!(
    r"(W|W|W|W| |    |\t|\n|\n|\r\n|\r|\n\n|# |> |- |1\. |\[x\] |\||\n\|-\|\n|\n===\n|```|~~~|",
    r#"\[|\]|\]\(|\(|\)|\[r\]|\n\[r\]: |: |"|<|>|<!--|-->|<b>|<p hidden>|!|\*|`|\\|\x1b){0,30}"#
);

fn assets(folder: &str) -> Vec<String> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("assets")
        .join(folder);
    let entries = walkdir::WalkDir::new(top).sort_by_file_name().into_iter();
    let texts = entries
        .flatten()
        .filter_map(|entry| std::fs::read_to_string(entry.path()).ok());
    texts.collect()
}

/// Each example's files, as a path and a text. Body text is put in a `SKILL.md`.
pub fn examples() -> Vec<(String, String)> {
    let mut files = Vec::new();
    for family in RULE_FILES {
        let family: serde_json::Value = toml::from_str(family.1).unwrap();
        let rules = family["rule"].as_array().into_iter().flatten();
        let lists = rules.flat_map(|rule| [&rule["matches"], &rule["ignores"]]);
        for example in lists.filter_map(|list| list.as_array()).flatten() {
            if let Some(body) = example.as_str() {
                let text = format!("---\nname: a\ndescription: Counts words.\n---\n{body}\n");
                files.push(("SKILL.md".into(), text));
            }
            for (path, text) in example.as_object().into_iter().flatten() {
                files.push((path.clone(), text.as_str().unwrap().into()));
            }
        }
    }
    files
}

pub fn skills() -> Vec<String> {
    let examples = examples().into_iter().map(|(_, text)| text);
    assets("demo").into_iter().chain(examples).collect()
}

/// Replaces each `placeholder` with a unique character, so a test can tell if one gets lost.
pub fn marked(text: &str, placeholder: char) -> String {
    let mut marks = ('\u{4E00}'..='\u{9FA5}').cycle();
    let mark = |character| {
        if character == placeholder {
            marks.next().unwrap()
        } else {
            character
        }
    };
    text.chars().map(mark).collect()
}

/// The unique characters that `marked` put in `text`, with their offsets.
pub fn marks(text: &str) -> impl Iterator<Item = (usize, char)> {
    text.char_indices()
        .filter(|(_, character)| ('\u{4E00}'..='\u{9FA5}').contains(character))
}
