//! Reads a command or an agent definition.

use super::{code, frontmatter, manifests, prose};
use crate::item::content::Language;
use crate::item::frontmatter::Frontmatter;
use crate::item::{data, prompt};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::pattern;

pub fn read(scan: &mut Scan, source: &Source) {
    if prompt::is_toml(source.file.path) {
        return read_toml(scan, source);
    }
    let fields = Frontmatter::parse(source.text);
    frontmatter::read(scan, source, &fields);
    prose::main_file(scan, source, fields.extent.clone());
}

fn read_toml(scan: &mut Scan, source: &Source) {
    // A Codex agent is a layer of settings, and may have servers and hooks.
    manifests::read(scan, source);
    code::read(scan, source, Some(Language::Data));
    let document = data::parse(source.file.path, source.text).unwrap_or_default();
    for text in prompt::TOML_TEXTS
        .iter()
        .filter_map(|key| document[key].as_str())
    {
        let text = source.narrow_to(text);
        prose::read_markdown(scan, &text, text.all());
        let commands =
            pattern!(r"!\{((?:[^{}]|\{[^{}]*\}|\{\{[^{}]*\}\})+)\}").captures_iter(text.text);
        for command in commands.filter_map(|found| found.get(1)) {
            prose::inline_shell(scan, &text.part(command.range()));
        }
    }
}
