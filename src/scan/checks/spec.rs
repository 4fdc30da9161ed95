//! Checks `SKILL.md` against the Agent Skills specification and the quirks of particular clients.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::item::fields::{EXTENSIONS, SPECIFIED};
use crate::item::frontmatter::{Fault, Field, Value};
use crate::item::{MAIN_FILE, MAX_DESCRIPTION, MAX_NAME, Skill};
use crate::scan::Severity;
use crate::scan::source::{Source, TextFile};
use crate::scan::state::Scan;
use crate::text::Encoding;

const MAX_COMPATIBILITY: usize = 500;

pub fn check(scan: &mut Scan, skill: &Skill, folder_names: &[String]) {
    if let Some(cause) = &skill.unreadable {
        return scan
            .flag_file("skill-unreadable", &skill.main_file)
            .detail(cause)
            .add();
    }
    let file = TextFile::new(&skill.main_file, &skill.text);
    let source = file.whole();
    check_file(scan, skill);
    for (fault, at) in &skill.frontmatter.faults {
        check_fault(scan, &source, fault, *at);
    }
    if !skill.frontmatter.extent.is_empty() {
        for (key, rule) in [
            ("name", "name-missing"),
            ("description", "description-missing"),
        ] {
            let field = skill
                .frontmatter
                .field(key)
                .filter(|field| field.key == key);
            if field.is_none() || skill.frontmatter.text(key).is_none_or(str::is_empty) {
                let range = field.map_or(0..0, |field| field.range.clone());
                scan.flag(rule, &source, range).add();
            }
        }
    }
    for field in &skill.frontmatter.fields {
        let source = source.part(field.range.clone());
        check_field(scan, &source, field, folder_names);
    }
}

fn check_file(scan: &mut Scan, skill: &Skill) {
    let mut flag = |rule| scan.flag_file(rule, &skill.main_file).add();
    match skill.encoding {
        Encoding::Utf8 => {}
        Encoding::Utf8WithBom => flag("byte-order-mark"),
        Encoding::Utf16 => flag("utf16-encoding"),
        Encoding::Invalid => flag("invalid-utf8"),
    }
    if skill.main_file != MAIN_FILE {
        flag("file-name-case");
    }
}

fn check_fault(scan: &mut Scan, source: &Source, fault: &Fault, at: usize) {
    let (rule, detail) = match fault {
        Fault::Missing => ("frontmatter-missing", None),
        Fault::Misplaced => ("frontmatter-misplaced", None),
        Fault::Unclosed => ("frontmatter-unclosed", None),
        Fault::UnquotedColon(key) => ("yaml-unquoted-colon", Some(key)),
        Fault::Invalid(problem) => ("yaml-invalid", Some(problem)),
        Fault::Duplicate(key) => ("yaml-duplicate-key", Some(key)),
        Fault::CutAtHash => ("description-cut-at-hash", None),
        // `extract::frontmatter` reports these as `unread-file`.
        Fault::Alias | Fault::Limit(_) => return,
    };
    let rest = source.part(at..source.text.len()).text;
    let rest_of_line = rest.lines().next().unwrap_or_default();
    let builder = scan.flag(rule, source, at..at + rest_of_line.len());
    match detail {
        Some(detail) => builder.detail(detail).add(),
        None => builder.add(),
    }
}

fn check_field(scan: &mut Scan, source: &Source, field: &Field, folder_names: &[String]) {
    let mut flag = |rule: &str, detail: String, severity: Option<Severity>| {
        let builder = scan.flag_all(rule, source).detail(detail);
        match severity {
            Some(severity) => builder.severity(severity).add(),
            None => builder.add(),
        }
    };
    let key = field.key.as_str();
    let length = field.value.as_text().map_or(0, |text| text.chars().count());
    match (key, &field.value) {
        ("name" | "description", Value::List(_) | Value::Map(_)) => {
            let problem = format!("`{key}` must be text; put it in quotes");
            flag("field-type", problem, Some(Severity::High))
        }
        ("license" | "compatibility" | "allowed-tools", Value::List(_) | Value::Map(_)) => {
            flag("field-type", format!("`{key}` must be one string"), None)
        }
        ("metadata", Value::Text { .. } | Value::List(_)) => {
            let problem = "`metadata` must be a map".into();
            flag("field-type", problem, Some(Severity::High))
        }
        ("metadata", Value::Map(pairs)) => {
            for (key, value) in pairs {
                match value {
                    Value::List(_) | Value::Map(_) => {
                        let problem = format!("`metadata.{key}` must be a string");
                        flag("field-type", problem, None)
                    }
                    Value::Text { is_typed: true, .. } => {
                        flag("unquoted-scalar", format!("metadata.{key}"), None)
                    }
                    _ => {}
                }
            }
        }
        ("name", Value::Text { text, is_typed }) if !text.trim().is_empty() => {
            let name: String = text.trim().nfkc().collect();
            let length = name.chars().count();
            if length > MAX_NAME {
                flag("name-too-long", format!("{length} characters"), None);
            }
            if let Some(fault) = name_fault(&name) {
                flag("name-format", fault.into(), None);
            }
            let is_name = |folder: &String| folder.nfkc().eq(name.chars());
            // A plugin's version folder is not the author's to name, so none is given for it.
            if !folder_names.is_empty() && !folder_names.iter().any(is_name) {
                let problem = format!("the folder is {}", folder_names.join(" or "));
                flag("name-folder-mismatch", problem, None);
            }
            if *is_typed {
                flag("unquoted-scalar", "name".into(), Some(Severity::Low));
            }
        }
        ("description", _) if length > MAX_DESCRIPTION => {
            flag("description-too-long", format!("{length} characters"), None)
        }
        ("compatibility", _) if !(1..=MAX_COMPATIBILITY).contains(&length) => {
            flag("compatibility-length", format!("{length} characters"), None)
        }
        _ if SPECIFIED.contains(&key) || EXTENSIONS.contains(&key) => {}
        _ => {
            let is_typo = |known: &&&str| {
                strsim::damerau_levenshtein(&key.to_lowercase(), known) <= known.len() / 6
            };
            match SPECIFIED.iter().chain(EXTENSIONS).find(is_typo) {
                Some(meant) => flag(
                    "unknown-field",
                    format!("{key}; did you mean `{meant}`?"),
                    Some(Severity::Low),
                ),
                None => flag("unknown-field", key.into(), None),
            }
        }
    }
}

fn name_fault(name: &str) -> Option<&'static str> {
    let is_allowed = |character: char| {
        character == '-'
            || matches!(
                character.general_category_group(),
                GeneralCategoryGroup::Letter | GeneralCategoryGroup::Number
            )
    };
    if !name.chars().all(is_allowed) {
        Some("only letters, digits and hyphens are allowed")
    } else if name != name.to_lowercase() {
        Some("it must be in lower case")
    } else if name.split('-').any(str::is_empty) {
        Some("a hyphen cannot come first, last or twice in a row")
    } else {
        None
    }
}
