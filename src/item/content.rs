//! Classifies a file by its content. Its name is used only to choose the language of a text file.

use infer::MatcherType;

use crate::snapshot::{self, File};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Markdown,
    Shell,
    Python,
    JavaScript,
    TypeScript,
    /// A script that is scanned line by line: PowerShell, Ruby, batch files and the like.
    OtherCode,
    Html,
    Data,
}

impl Language {
    /// From a file's extension or a fence's label.
    pub fn named(name: &str) -> Option<Language> {
        Some(match name {
            "md" | "markdown" | "mdx" | "mdc" | "txt" | "text" | "rst" => Language::Markdown,
            "sh" | "bash" | "zsh" | "ksh" | "dash" | "shell" | "console" | "command" | "!" => {
                Language::Shell
            }
            "py" | "python" | "python3" | "pyw" | "pth" => Language::Python,
            "js" | "mjs" | "cjs" | "jsx" | "javascript" | "node" => Language::JavaScript,
            "ts" | "mts" | "cts" | "tsx" | "typescript" | "deno" | "bun" => Language::TypeScript,
            "ps1" | "psm1" | "powershell" | "pwsh" | "bat" | "cmd" | "vbs" | "rb" | "ruby"
            | "pl" | "perl" | "php" | "lua" | "go" | "rs" | "rust" | "java" | "kt" | "kotlin"
            | "swift" | "c" | "cpp" | "cs" | "csharp" | "r" | "sql" | "fish" | "applescript"
            | "osascript" | "dockerfile" | "makefile" | "mk" => Language::OtherCode,
            "html" | "htm" | "svg" => Language::Html,
            "json" | "jsonc" | "jsonl" | "yaml" | "yml" | "toml" | "xml" | "xsd" | "csv"
            | "tsv" | "ini" | "cfg" | "plist" | "css" | "ipynb" | "lock" | "service" | "rels" => {
                Language::Data
            }
            _ => return None,
        })
    }

    pub fn of_file(path: &str, text: &str) -> Language {
        let by_name = Language::named(&extension(path));
        match interpreter(text) {
            Some(program) => Language::named(program).unwrap_or(Language::OtherCode),
            None if snapshot::base_name(path).starts_with("requirements") => Language::Data,
            None => by_name.unwrap_or(if text.starts_with(['{', '<']) {
                Language::Data
            } else {
                Language::Markdown
            }),
        }
    }
}

/// In lower case; a name without one, such as `Makefile`, is its own.
pub fn extension(path: &str) -> String {
    snapshot::base_name(path)
        .rsplit('.')
        .next()
        .unwrap_or_default()
        .to_lowercase()
}

/// The program that a `#!` line names, without its version.
pub fn interpreter(text: &str) -> Option<&str> {
    let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let program = words
        .map(snapshot::base_name)
        .find(|word| *word != "env" && !word.starts_with('-'))?;
    let program =
        program.trim_end_matches(|character: char| character.is_ascii_digit() || character == '.');
    Some(if program == "uv" { "python" } else { program })
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// An image or a font, which counts as read.
    Media,
    Zip,
    Tar,
    Gzip,
    Native,
    Bytecode,
    /// Any other binary.
    Opaque,
    TooLarge,
}

#[derive(Debug, Clone)]
pub struct Content {
    pub kind: Kind,
    /// For people: "PNG image".
    pub label: String,
}

pub fn classify(file: &File) -> Content {
    let content = |kind, label: &str| Content {
        kind,
        label: label.into(),
    };
    let Some(bytes) = file.scannable() else {
        return content(Kind::TooLarge, "file over 16 MiB");
    };
    if infer::archive::is_zip(bytes) {
        return content(Kind::Zip, "zip archive");
    } else if infer::archive::is_gz(bytes) {
        return content(Kind::Gzip, "gzip archive");
    } else if infer::archive::is_tar(bytes) && bytes.contains(&0) {
        return content(Kind::Tar, "tar archive");
    }
    // A signature is only a few bytes, and anyone can put one in front of plain text.
    // All of the file counts, since an image can start with pages of metadata.
    let is_plain = || {
        let readable: usize = bytes.utf8_chunks().map(|chunk| chunk.valid().len()).sum();
        readable * 10 >= bytes.len() * 9 && !bytes.starts_with(b"%PDF")
    };
    let signature = infer::get(bytes).filter(|found| found.matcher_type() != MatcherType::Text);
    if text::looks_like_text(bytes) && (signature.is_none() || is_plain()) {
        return content(Kind::Text, "text");
    }
    let Some(signature) = signature else {
        return match bytes {
            [_, _, b'\r', b'\n', 0..=3, 0, 0, 0, ..] => content(Kind::Bytecode, "Python bytecode"),
            _ => content(Kind::Opaque, "binary data"),
        };
    };
    let format = signature.extension().to_uppercase();
    let (kind, noun) = match (signature.matcher_type(), signature.extension()) {
        (MatcherType::Image, _) => (Kind::Media, "image"),
        (MatcherType::Font, _) => (Kind::Media, "font"),
        (_, "wasm" | "class" | "dex" | "dey" | "bc") => (Kind::Bytecode, "bytecode"),
        (_, "elf" | "exe" | "dll" | "mach" | "obj") => (Kind::Native, "program"),
        _ => (Kind::Opaque, "file"),
    };
    content(kind, &format!("{format} {noun}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_classified_by_content_and_not_by_name() {
        let kind = |bytes: &[u8]| classify(&File::new(bytes, false)).kind;
        assert_eq!(
            kind(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x10\0\0\0\x10\x08"),
            Kind::Media
        );
        let metadata = b"made by a camera ".repeat(500);
        let photo = [b"\x89PNG\r\n\x1a\n", &metadata[..], &[0xF5; 9000]].concat();
        assert_eq!(kind(&photo), Kind::Media);
        assert_eq!(
            kind(b"GIF89a is how this plain sentence happens to start"),
            Kind::Text
        );
        assert_eq!(
            kind(&[b"\x7fELF".as_slice(), &[0; 60]].concat()),
            Kind::Native
        );
        assert_eq!(kind(b"\xa7\r\r\n\x01\0\0\0\0\0\0\0"), Kind::Bytecode);
        assert_eq!(
            Language::of_file("notes.txt", "#!/usr/bin/env python3.12\n"),
            Language::Python
        );
    }
}
