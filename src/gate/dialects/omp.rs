//! omp's hook, which follows pi's, and its tools that write a skill by name.

use std::path::PathBuf;

use serde_json::Value;

use super::{Dialect, pi};
use crate::clients::path_of;
use crate::gate::call::{Action, Edit};
use crate::gate::registered_hook::Obstacle;
use crate::gate::{extension, settings};
use crate::item::{MAIN_FILE, frontmatter};
use crate::sys::Env;

pub const DIALECT: Dialect = Dialect {
    name: "omp",
    tools: &[("manage_skill", manage_skill), ("learn", learn)],
    // A path may be written as `[path#tag]`.
    unwrap_path: |path| {
        let tagged = path.strip_prefix('[')?.strip_suffix(']')?;
        Some(tagged.rsplit_once('#').map_or(tagged, |split| split.0))
    },
    obstacle: |hook, env| hook.turned_off(env).or_else(|| overridden(env)),
    ..pi::DIALECT
};

fn manage_skill(env: &Env, input: &Value) -> Option<Vec<Action>> {
    let root = path_of("${PI_CODING_AGENT_DIR:-~/.omp/agent}/managed-skills", env);
    let name = input["name"].as_str()?.trim().to_lowercase();
    if input["action"] == "delete" {
        return Some(vec![Action::Change(root.join(name), Edit::Delete)]);
    }
    let content = format!(
        "---\nname: {}\ndescription: {}\n---\n\n{}\n",
        frontmatter::scalar(&name),
        frontmatter::scalar(&crate::text::one_line(input["description"].as_str()?)),
        input["body"].as_str()?.trim()
    );
    let file = root.join(name).join(MAIN_FILE);
    Some(vec![Action::Change(file, Edit::Write(content))])
}

fn learn(env: &Env, input: &Value) -> Option<Vec<Action>> {
    match input["skill"].is_object() {
        true => manage_skill(env, &input["skill"]),
        false => Some(Vec::new()),
    }
}

/// omp loads a project's extension instead of the user's extension of the same name.
fn overridden(env: &Env) -> Option<Obstacle> {
    let is_foreign = |file: &PathBuf| {
        let source = settings::read(file).ok().flatten();
        source.is_some_and(|source| extension::command_in(&source).is_none())
    };
    let names = [".omp/extensions/skillvet.ts", ".omp/extensions/skillvet.js"];
    let mut files = names.iter().map(|name| path_of(name, env));
    let why = format!("{} takes its place", env.shorten(&files.find(is_foreign)?));
    Some(Obstacle::new(why, "read that file, and remove it"))
}
