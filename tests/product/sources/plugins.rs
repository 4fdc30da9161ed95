//! A plugin's update is approved ahead of time, and its client's own update then queues nothing.

use super::*;

fn add_plugin(top: PathBuf, version: &str, skills: &[&str]) {
    let manifest = json!({ "name": "garden", "version": version });
    write(top.join(".claude-plugin/plugin.json"), manifest.to_string());
    for name in skills {
        add_skill(&top.join("skills"), name);
    }
}

/// Publishes `garden`, and returns what would install it as Claude Code does.
fn release<'a>(sandbox: &'a Sandbox, version: &'a str, skills: &'a [&str]) -> impl Fn() + 'a {
    let listing =
        json!({ "name": "town", "plugins": [{ "name": "garden", "source": "./garden" }] })
            .to_string();
    write(
        sandbox.upstream().join(".claude-plugin/marketplace.json"),
        &listing,
    );
    let _ = std::fs::remove_dir_all(sandbox.upstream().join("garden"));
    add_plugin(sandbox.upstream().join("garden"), version, skills);
    sandbox.publish(&format!("Release-{version}"));
    move || {
        let plugins = sandbox.top.join("home/.claude/plugins");
        let (top, market) = (
            plugins.join("cache/town/garden").join(version),
            plugins.join("marketplaces/town"),
        );
        add_plugin(top.clone(), version, skills);
        write(market.join(".claude-plugin/marketplace.json"), &listing);
        let known = json!({ "town": { "source": { "source": "git", "url": sandbox.url() }, "installLocation": market } });
        write(plugins.join("known_marketplaces.json"), known.to_string());
        let copies = json!([{ "scope": "user", "installPath": top, "version": version }]);
        write(
            plugins.join("installed_plugins.json"),
            json!({ "version": 2, "plugins": { "garden@town": copies } }).to_string(),
        );
        write(
            plugins.join("../settings.json"),
            r#"{"enabledPlugins": {"garden@town": true}}"#,
        );
    }
}

#[test]
fn the_clients_update_to_approved_bytes_queues_nothing() {
    let sandbox = Sandbox::new();
    release(&sandbox, "1.0.0", &["tally", "weed"])();
    sandbox.approve("garden");
    assert_eq!(sandbox.update(""), "garden current");
    let install = release(&sandbox, "1.1.0", &["tally", "water"]);
    let before = tree(&sandbox.top.join("home/.claude"));
    assert_eq!(sandbox.update(""), "garden staged");
    let diff = sandbox.run("diff garden");
    for part in ["Release-1.1.0", "water", "Removes"] {
        assert!(diff.contains(part), "{part} is not in {diff}");
    }
    sandbox.approve("garden");
    assert_eq!(tree(&sandbox.top.join("home/.claude")), before);
    assert_eq!(sandbox.queue(), "");
    install();
    assert_eq!(
        (sandbox.queue(), sandbox.update("")),
        (String::new(), "garden current".into())
    );
}

#[test]
fn a_rejected_update_is_queued_if_the_client_installs_it() {
    let sandbox = Sandbox::new();
    release(&sandbox, "1.0.0", &["tally"])();
    sandbox.approve("garden");
    let install = release(&sandbox, "1.1.0", &["tally"]);
    sandbox.update("");
    sandbox.run("reject garden --yes");
    assert_eq!(
        (sandbox.queue(), sandbox.update("")),
        (String::new(), "garden rejected".into())
    );
    install();
    assert!(sandbox.queue().starts_with("garden "));
}
