//! The Agent Skills specification, and what trips particular clients.

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::item::fields::{EXTENSIONS, SPECIFIED};
use crate::item::frontmatter::{Fault, Field, Value};
use crate::item::{MAIN_FILE, MAX_DESCRIPTION, MAX_NAME, Skill};
use crate::scan::Severity;
use crate::scan::inspection::Inspection;
use crate::scan::source::{Source, TextFile};
use crate::text::Encoding;

const MAX_COMPATIBILITY: usize = 500;

pub fn check(inspection: &mut Inspection, skill: &Skill, folder_names: &[String]) {
    if let Some(cause) = &skill.unreadable {
        return inspection
            .on_file("skill-unreadable", &skill.main_file)
            .about(cause)
            .add();
    }
    let file = TextFile::new(&skill.main_file, &skill.text);
    let source = file.whole();
    check_file(inspection, skill);
    for (fault, at) in &skill.frontmatter.faults {
        check_fault(inspection, &source, fault, *at);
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
                inspection
                    .at(
                        rule,
                        &source,
                        field.map_or(0..0, |field| field.range.clone()),
                    )
                    .add();
            }
        }
    }
    for field in &skill.frontmatter.fields {
        check_field(
            inspection,
            &source.part(field.range.clone()),
            field,
            folder_names,
        );
    }
}

fn check_file(inspection: &mut Inspection, skill: &Skill) {
    let encoding_rule = match skill.encoding {
        Encoding::Utf8 => None,
        Encoding::Utf8WithBom => Some("byte-order-mark"),
        Encoding::Utf16 => Some("utf16-encoding"),
        Encoding::Invalid => Some("invalid-utf8"),
    };
    for rule in encoding_rule
        .into_iter()
        .chain((skill.main_file != MAIN_FILE).then_some("file-name-case"))
    {
        inspection.on_file(rule, &skill.main_file).add();
    }
}

fn check_fault(inspection: &mut Inspection, source: &Source, fault: &Fault, at: usize) {
    let (rule, detail) = match fault {
        Fault::Missing => ("frontmatter-missing", None),
        Fault::Misplaced => ("frontmatter-misplaced", None),
        Fault::Unclosed => ("frontmatter-unclosed", None),
        Fault::UnquotedColon(key) => ("yaml-unquoted-colon", Some(key)),
        Fault::Invalid(problem) => ("yaml-invalid", Some(problem)),
        Fault::Duplicate(key) => ("yaml-duplicate-key", Some(key)),
        Fault::CutAtHash => ("description-cut-at-hash", None),
        // These are about what was not read, and are reported as such.
        Fault::Alias | Fault::Limit(_) => return,
    };
    let rest_of_line = source
        .part(at..source.text.len())
        .text
        .lines()
        .next()
        .unwrap_or_default();
    let draft = inspection.at(rule, source, at..at + rest_of_line.len());
    match detail {
        Some(detail) => draft.about(detail).add(),
        None => draft.add(),
    }
}

fn check_field(
    inspection: &mut Inspection,
    source: &Source,
    field: &Field,
    folder_names: &[String],
) {
    let mut flag = |rule: &str, detail: String, severity: Option<Severity>| {
        let draft = inspection.at(rule, source, source.all()).about(detail);
        match severity {
            Some(severity) => draft.rated(severity).add(),
            None => draft.add(),
        }
    };
    let key = field.key.as_str();
    let length = field.value.as_text().map_or(0, |text| text.chars().count());
    match (key, &field.value) {
        ("name" | "description", Value::List(_) | Value::Map(_)) => flag(
            "field-type",
            format!("`{key}` must be text; put it in quotes"),
            Some(Severity::High),
        ),
        ("license" | "compatibility" | "allowed-tools", Value::List(_) | Value::Map(_)) => {
            flag("field-type", format!("`{key}` must be one string"), None)
        }
        ("metadata", Value::Text { .. } | Value::List(_)) => flag(
            "field-type",
            "`metadata` must be a map".into(),
            Some(Severity::High),
        ),
        ("metadata", Value::Map(pairs)) => {
            for (key, value) in pairs {
                match value {
                    Value::List(_) | Value::Map(_) => flag(
                        "field-type",
                        format!("`metadata.{key}` must be a string"),
                        None,
                    ),
                    Value::Text { is_typed: true, .. } => {
                        flag("unquoted-scalar", format!("metadata.{key}"), None)
                    }
                    _ => {}
                }
            }
        }
        ("name", Value::Text { text, is_typed }) if !text.trim().is_empty() => {
            let name: String = text.trim().nfkc().collect();
            if name.chars().count() > MAX_NAME {
                flag(
                    "name-too-long",
                    format!("{} characters", name.chars().count()),
                    None,
                );
            }
            if let Some(fault) = name_fault(&name) {
                flag("name-format", fault.into(), None);
            }
            if !folder_names
                .iter()
                .any(|folder| folder.nfkc().eq(name.chars()))
            {
                flag(
                    "name-folder-mismatch",
                    format!("the folder is {}", folder_names.join(" or ")),
                    None,
                );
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
            let is_slip = |known: &&&str| {
                strsim::damerau_levenshtein(&key.to_lowercase(), known) <= known.len() / 6
            };
            match SPECIFIED.iter().chain(EXTENSIONS).find(is_slip) {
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
