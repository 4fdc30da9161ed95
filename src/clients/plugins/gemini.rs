//! Gemini CLI's records: each extension's install record, and `extension-enablement.json`.

use std::path::Path;

use serde_json::Value;

use super::install::{Install, Off, Reader, describe_source};
use crate::clients::settings;
use crate::item::data::strings;
use crate::item::origin::{Origin, Recorder, text_of};
use crate::sys::{fs, names};
use crate::text::matches_wildcards;

const MANIFEST: &str = "gemini-extension.json";

pub fn read(reader: &mut Reader) {
    let (env, top) = (reader.env, &reader.root.path);
    let file = top.join("extension-enablement.json");
    let enablement = reader.load(&file);
    for name in fs::names_in(top).unwrap_or_default() {
        let own = top.join(name);
        let record = reader.load(&own.join(".gemini-extension-install.json"));
        let linked = record["source"]
            .as_str()
            .filter(|_| record["type"] == "link");
        // The record lies inside the extension, so it can add a folder and never hide one.
        let folders = [own.as_path()].into_iter().chain(linked.map(Path::new));
        for folder in folders.filter(|folder| folder.join(MANIFEST).is_file()) {
            // The name is the folder's, or a manifest could borrow that of a disabled extension.
            let name = names::file_name(&own);
            let declared = settings::load(&folder.join(MANIFEST));
            let is_off = is_disabled_in(
                &env.cwd,
                &enablement[declared["name"].as_str().unwrap_or(&name)],
            );
            let mut install = Install {
                source: describe_source(&record),
                origin: record["source"].as_str().map(|source| Origin {
                    revision: text_of(&record["ref"]).or(text_of(&record["releaseTag"])),
                    is_claim: true,
                    ..Origin::new(Recorder::Gemini, source, "")
                }),
                off: is_off.then(|| Off {
                    why: format!("{} turns the extension off", env.shorten(&file)),
                    is_users_choice: is_disabled_in(&env.cwd, &enablement[&name]),
                }),
                ..reader.install(&name, &name)
            };
            // By default the command turns it off only below the home folder.
            if let Some(command) = &mut install.disable_command
                && !env.cwd.starts_with(&env.home)
            {
                *command += " --scope workspace";
            }
            reader.add(folder, install);
        }
    }
}

/// The last override that fits the folder decides, and `!` disables.
fn is_disabled_in(folder: &Path, enablement: &Value) -> bool {
    let folder = names::to_text(folder) + "/";
    let fits = |rule: &&str| matches_wildcards(rule.trim_start_matches('!'), &folder);
    let last = strings(&enablement["overrides"]).filter(fits).last();
    last.is_some_and(|rule| rule.starts_with('!'))
}
