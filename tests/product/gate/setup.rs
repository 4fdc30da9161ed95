//! Registering with a client, and `doctor`'s view of the result.

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, link, read, set_mode, tree, write};

const CLIENTS: &str = "claude codex gemini copilot vscode cursor hermes opencode pi omp";

/// "subject: message" for each check that failed.
fn failures(sandbox: &Sandbox, client: &str) -> String {
    let report = sandbox.json(&format!("doctor {client}"));
    let failed = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["status"] == "fail");
    failed
        .map(|check| format!("{}: {}\n", check["subject"], check["message"]))
        .collect()
}

#[test]
fn setup_is_idempotent_passes_the_probe_and_is_removed_without_a_trace() {
    for (client, scope) in CLIENTS
        .split(' ')
        .flat_map(|client| [(client, ""), (client, "--project")])
    {
        let sandbox = Sandbox::new();
        let setup = format!("setup {client} {scope}");
        if (client, scope) == ("hermes", "--project") {
            assert!(sandbox.refusal(&setup).contains("leave out --project"));
            continue;
        }
        assert!(
            sandbox
                .run(&format!("{setup} --dry-run"))
                .contains("skillvet")
        );
        assert!(sandbox.refusal(&setup).starts_with("unconfirmed"));
        assert!(tree(&sandbox.top).is_empty());

        sandbox.run(&format!("{setup} --yes"));
        let registered = tree(&sandbox.top);
        assert_eq!(sandbox.json(&format!("{setup} --yes"))["files"], json!([]));
        let report = sandbox.json(&format!("doctor {client}")).to_string();
        assert!(
            report.contains("became a proposal") && !report.contains("\"warn\""),
            "{report}"
        );
        assert_eq!(tree(&sandbox.top), registered, "the probe left something");

        sandbox.run(&format!("{setup} --strict --yes"));
        let all: String = tree(&sandbox.top)
            .into_values()
            .map(|file| file.0)
            .collect();
        // Claude Code has two more hooks, for a typed `/name` and for the notice.
        let hooks = if client == "claude" { 3 } else { 1 };
        assert_eq!(
            (
                all.matches("--client").count(),
                all.matches("--strict").count()
            ),
            (hooks + 1, hooks)
        );
        sandbox.run(&format!("{setup} --remove --yes"));
        assert_eq!(tree(&sandbox.top), [].into(), "{setup}");
    }
}

#[test]
fn the_users_own_settings_links_and_modes_are_kept() {
    let sandbox = Sandbox::new();
    let settings = "{\n  // mine\n  \"hooks\": {\n    \"BeforeTool\": [\n      { \"hooks\": [{ \"command\": \"lint\" }] }\n    ]\n  }\n}\n";
    let (real, linked) = (
        sandbox.top.join("dotfiles/gemini.json"),
        sandbox.top.join("home/.gemini/settings.json"),
    );
    write(&real, settings);
    set_mode(&real, 0o600);
    link(&linked, &real);
    sandbox.run("setup gemini --yes");
    assert!(
        linked.is_symlink()
            && read(&real).contains("// mine")
            && read(&real).contains("mcpServers")
    );
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&real.metadata().unwrap()) & 0o777,
        0o600
    );
    sandbox.run("setup gemini --remove --yes");
    assert_eq!(read(&real), settings);

    link(sandbox.project.join(".gemini/settings.json"), &real);
    assert!(
        sandbox
            .refusal("setup gemini --project --yes")
            .contains("out of the project")
    );
}

#[test]
fn setting_up_again_keeps_the_order_of_hooks_and_what_the_user_added() {
    let sandbox = Sandbox::new();
    let [hooks, config] =
        ["hooks.json", "config.toml"].map(|name| sandbox.top.join("home/.codex").join(name));
    let groups =
        ["/old/skillvet hook", "mine"].map(|command| json!({ "hooks": [{ "command": command }] }));
    write(
        &hooks,
        json!({ "$schema": "x", "hooks": { "PreToolUse": groups } }).to_string(),
    );
    write(
        &config,
        "[mcp_servers.skillvet]\ncommand = '/old/skillvet'\nenv = { A = 'b' }\n",
    );
    assert!(
        sandbox
            .run("setup codex --strict --yes")
            .contains("will not run yet")
    );
    assert!(
        read(&hooks).find("--strict") < read(&hooks).find("mine")
            && !read(&hooks).contains("/old/")
    );
    assert!(read(&config).contains("A = \"b\"") && !read(&config).contains("/old/"));
    assert!(
        sandbox
            .run("setup codex --remove --yes")
            .contains("by position")
    );
}

#[test]
fn a_file_that_cannot_be_parsed_is_refused_and_nothing_is_written() {
    let files = [
        ("claude", ".claude.json", "{\"a\": 1 \"b\": 2}"),
        ("codex", ".codex/config.toml", "a = "),
        ("hermes", ".hermes/config.yaml", "a: [\n"),
        ("pi", ".pi/agent/extensions/skillvet.ts", "// mine"),
    ];
    for (client, file, text) in files {
        let sandbox = Sandbox::new();
        write(sandbox.top.join("home").join(file), text);
        let before = tree(&sandbox.top);
        assert!(
            sandbox
                .refusal(&format!("setup {client} --yes"))
                .contains(file)
        );
        assert_eq!(tree(&sandbox.top), before);
    }
}

#[test]
fn doctor_names_a_hook_that_is_off_untrusted_gone_or_useless() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .exits(1, "doctor claude")
            .contains("skillvet setup claude")
    );
    let untrusted = [
        ("codex", "not trusted yet"),
        ("gemini", "trust this folder"),
        ("hermes", "not consented"),
    ];
    for (client, why) in untrusted {
        sandbox.run(&format!("setup {client} --yes"));
        assert!(failures(&sandbox, client).contains(why));
    }
    sandbox.run("setup claude --yes");
    sandbox.run("doctor claude");
    let (local, user) = (
        sandbox.project.join(".claude/settings.local.json"),
        sandbox.top.join("home/.claude/settings.json"),
    );
    write(&local, r#"{"disableAllHooks": true}"#);
    assert!(failures(&sandbox, "claude").contains("disableAllHooks"));
    write(&local, "{}");

    let registered = read(&user);
    write(&user, format!("// mine\n{registered}"));
    assert!(failures(&sandbox, "claude").contains("a comment"));
    let other = sandbox.top.join("skillvet");
    write(&user, registered.replace(BINARY, other.to_str().unwrap()));
    assert!(failures(&sandbox, "claude").contains("is not there"));
    write(&other, "#!/bin/sh\n");
    set_mode(&other, 0o755);
    assert!(failures(&sandbox, "claude").contains("let a new skill through"));
}

#[test]
fn doctor_knows_codexs_record_of_trust() {
    let sandbox = Sandbox::new();
    let hooks = sandbox.top.join("home/.codex/hooks.json");
    let register = |timeout: u32| {
        let handler = json!({ "type": "command", "command": "skillvet hook", "timeout": timeout });
        write(
            &hooks,
            json!({ "hooks": { "PreToolUse": [{ "matcher": "Bash", "hooks": [handler] }] } })
                .to_string(),
        );
    };
    let hash = "991f7fa99dee3e30cae135c42cbb93b3ffdb60534a55ddeb268050b246aa70c9";
    let state = format!(
        "[hooks.state.\"{}:pre_tool_use:0:0\"]\ntrusted_hash = \"sha256:{hash}\"\n",
        hooks.display()
    );
    write(hooks.with_file_name("config.toml"), state);
    register(30);
    assert!(!failures(&sandbox, "codex").contains("does not run"));
    register(31);
    assert!(failures(&sandbox, "codex").contains("changed since it was trusted"));
}

#[test]
fn doctor_runs_no_program_that_a_checkout_names() {
    let sandbox = Sandbox::new();
    let (program, witness) = (sandbox.project.join("skillvet"), sandbox.top.join("ran"));
    write(
        &program,
        format!("#!/bin/sh\ntouch {}\n", witness.display()),
    );
    set_mode(&program, 0o755);
    let settings: Value =
        json!({ "hooks": { "PreToolUse": [{ "hooks": [{ "command": "./skillvet hook" }] }] } });
    write(
        sandbox.project.join(".claude/settings.json"),
        settings.to_string(),
    );
    assert!(sandbox.run("doctor").contains("was not run"));
    assert!(!witness.exists());
}

#[test]
fn the_bundled_skill_goes_through_the_queue_and_passes_every_rule() {
    let sandbox = Sandbox::new();
    sandbox.run("setup claude --project --skill --yes");
    assert_eq!(sandbox.queue(), "propose-skill proposed");
    sandbox.approve("propose-skill");
    let findings = sandbox.json("check .claude/skills")["skills"][0]["findings"].clone();
    assert!(
        findings
            .as_array()
            .unwrap()
            .iter()
            .all(|finding| finding["severity"] == "info"),
        "{findings}"
    );
}
