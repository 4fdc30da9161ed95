//! Tools that write a skill by its name, and not by a path.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::act::{Act, Edit};
use super::payload::{edit_of, text};
use crate::clients;
use crate::item::{MAIN_FILE, frontmatter};
use crate::sys::Env;

/// `manage_skill`, and the skill inside `learn`.
pub fn omp(env: &Env, input: &Value) -> Option<Vec<Act>> {
    let root = clients::path_of("${PI_CODING_AGENT_DIR:-~/.omp/agent}/managed-skills", env);
    let name = text(input, &["name"])?.trim().to_lowercase();
    let folder = root.join(&name);
    if input["action"] == "delete" {
        return Some(vec![Act::Change(folder, Edit::Delete)]);
    }
    let content = format!(
        "---\nname: {}\ndescription: {}\n---\n\n{}\n",
        frontmatter::scalar(&name),
        frontmatter::scalar(&crate::text::one_line(text(input, &["description"])?)),
        text(input, &["body"])?.trim()
    );
    Some(vec![Act::Change(
        folder.join(MAIN_FILE),
        Edit::Write(content),
    )])
}

/// `skill_manage`.
pub fn hermes(env: &Env, input: &Value) -> Option<Vec<Act>> {
    let root = clients::path_of("${HERMES_HOME:-~/.hermes}/skills", env);
    let (action, name) = (text(input, &["action"])?, text(input, &["name"])?);
    if action == "create" {
        let category = text(input, &["category"]).unwrap_or_default();
        let file = root.join(category).join(name).join(MAIN_FILE);
        return Some(vec![Act::Change(file, edit_of(input))]);
    }
    let folder = installed_as(&root, name).unwrap_or_else(|| root.join(name));
    let file = text(input, &["file_path"]).filter(|file| !file.is_empty());
    let file = folder.join(file.unwrap_or(MAIN_FILE));
    Some(vec![match action {
        "delete" => Act::ChangeByName(folder, Edit::Delete),
        "remove_file" => Act::ChangeByName(file, Edit::Delete),
        _ => Act::ChangeByName(file, edit_of(input)),
    }])
}

fn installed_as(root: &Path, name: &str) -> Option<PathBuf> {
    let walk = walkdir::WalkDir::new(root).follow_links(true).max_depth(3);
    (walk.into_iter().flatten())
        .map(walkdir::DirEntry::into_path)
        .find(|folder| folder.ends_with(name) && folder.join(MAIN_FILE).is_file())
}
