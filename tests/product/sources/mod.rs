//! Where items come from: origins, updates, picking from a source, and starting an agent.

mod origins;
mod picking;
mod plugins;
mod run;
mod updates;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::*;

const STEPS: &str = "One.\n\nTwo.\n\nThree.\n\nFour.\n\nFive.";

impl Sandbox {
    fn upstream(&self) -> PathBuf {
        self.top.join("upstream")
    }

    fn url(&self) -> String {
        format!("file://{}", self.upstream().display())
    }

    fn publish(&self, subject: &str) {
        self.git("-C ../upstream init --quiet --initial-branch=main");
        self.git("-C ../upstream add --all");
        self.git(&format!(
            "-C ../upstream commit --quiet --message={subject}"
        ));
    }

    /// Publishes `skills/NAME` with this body.
    fn release(&self, name: &str, body: &str, subject: &str) {
        write(
            self.upstream().join(format!("skills/{name}/SKILL.md")),
            skill_md(name, body),
        );
        self.publish(subject);
    }

    /// "name outcome, name outcome".
    fn update(&self, options: &str) -> String {
        let row = |one: &Value| {
            format!(
                "{} {}",
                one["names"][0].as_str().unwrap(),
                one["outcome"].as_str().unwrap()
            )
        };
        let reply = self.json(&format!("update --yes {options}"));
        let rows: Vec<String> = reply["updates"]
            .as_array()
            .unwrap()
            .iter()
            .map(row)
            .collect();
        rows.join(", ")
    }

    fn origin(&self) -> Value {
        self.json("list")["skills"][0]["origin"].clone()
    }
}

/// `tally` was fetched and approved.
fn with_fetched_skill() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.release("tally", STEPS, "First");
    sandbox.run(&format!("propose {} --into .claude/skills", sandbox.url()));
    sandbox.approve("p1");
    sandbox
}

/// A lock as `npx skills` writes it.
fn installers_lock(url: &str) -> String {
    let record = json!({ "source": url, "sourceType": "git", "sourceUrl": url, "skillPath": "skills/tally/SKILL.md", "skillFolderHash": "old" });
    json!({ "version": 3, "skills": { "tally": record }, "dismissed": {} }).to_string()
}
