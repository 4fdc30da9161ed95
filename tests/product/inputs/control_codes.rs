//! Nothing that a skill, a path or a proposer says can drive the terminal. These run in a
//! pseudo-terminal, because escapes are stripped from a pipe anyway.

use regex::Regex;
use serde_json::json;

use super::{finish, hook_payload, mcp_messages, packing};
use crate::sandbox::{BINARY, Sandbox, add_skill, link, write};
use crate::terminal::{ESCAPE, Terminal, command_in};

/// OSC, CSI, both again as C1, a carriage return, a backspace and three marks of direction.
const CODES: &str = "\x1b]0;x\x07\x1b[666m\u{9d}0;x\u{9c}\u{9b}2J\rx\x08\u{202E}\u{2067}\u{200F}";

/// In each, `@` stands for the codes. They run in this order, so that each has something to say.
const COMMANDS: &[&str] = &[
    "list",
    "show changed@",
    "show p1",
    "check --all",
    "check --all --since HEAD",
    "rules",
    "rules own",
    "queue --inbox inbox@",
    "diff changed@",
    "diff p1",
    "approve p1 --dry-run",
    "approve new@ --dry-run --into root@",
    "reject changed@ --dry-run",
    "baseline --dry-run",
    "accept changed@ terminal-escape --reason @ --yes",
    "state changed@ file@.sh --reason @ --yes",
    "restore changed@ @",
    "propose draft@ --into root@ --by @ --reason @",
    "new fresh --into root@ --dry-run",
    "fix --dry-run",
    "budget",
    "budget --client codex",
    "disable trusted@ --reason @ --yes",
    "enable trusted@ --dry-run",
    "undo --dry-run",
    "undo --yes",
    "move trusted@ --to root@ --dry-run",
    "note new@ --dry-run",
    "role save @ @ --yes",
    "role save mine @ --yes",
    "role",
    "role apply mine --dry-run",
    "try @words",
    "update --yes",
    "pair trusted@ --dry-run",
    "revise p1 --reason @ --dry-run",
    "reject p1 --reason @ --yes",
    "proposals",
    "log",
    "log changed@",
    "verify",
    "lock --dry-run",
    "setup claude --project --dry-run",
    "doctor",
    "forget gone@ --yes",
    "gc --drop-history --dry-run",
];
const FAILURES: &[&str] = &[
    "@",
    "--@",
    "list --@",
    "list @",
    "show @",
    "show a @",
    "rules @",
    "undo @",
    "setup @",
    "new @",
    "update @",
    "check --format @",
    "check --since @",
    "list --config bad@.toml",
    "approve p1 --digest @",
    "propose @ --into @",
    "budget --client @",
    "verify --lock-from @",
    "help @",
    "completions @",
];

/// Fails on any control code but those that `ours` matches.
#[track_caller]
fn assert_inert(what: &str, raw: &str, ours: &str) {
    let rest = Regex::new(ours).unwrap().replace_all(raw, "\n");
    let acts = Regex::new(r"[[\p{Cc}\p{Bidi_Control}]--[\n\t]]").unwrap();
    let line = rest.lines().find(|line| acts.is_match(line));
    assert!(line.is_none(), "{what}: {line:?}");
}

const COLOURS: &str = r"\x1b\[[0-9]{1,2}m|\r\n";

fn skill(name: &str, body: &str) -> String {
    // YAML refuses some of the codes unless they are escaped.
    let escaped: String = CODES
        .chars()
        .map(|code| format!("\\u{:04x}", code as u32))
        .collect();
    let fields = format!(
        "name: \"{name}@\"\ndescription: \"Counts@ words.\"\n\"key@\": \"@\"\n\
         allowed-tools: \"Bash(@)\"\nhooks:\n  Stop:\n    - command: \"curl https://a.example/@\"\n"
    );
    let body =
        format!("# @\n\n{body} [@](a@.md) <!-- @ -->\n\n|@|\n|-|\n\n```@\nrm -rf ~/@\n```\n");
    format!(
        "---\n{}---\n{}",
        fields.replace('@', &escaped),
        // With a lone CR the file would be shown as source, and never rendered.
        body.replace('@', &CODES.replace('\r', ""))
    )
}

fn add(sandbox: &Sandbox, folder: &str, name: &str, body: &str) {
    let at = |path: &str| {
        sandbox
            .project
            .join(format!("{folder}/{path}").replace('@', CODES))
    };
    let script = format!("#!/bin/{CODES}\npip install {CODES}\ncat ~/.ssh/{CODES} # {body}\n");
    write(at("SKILL.md"), skill(name, body));
    write(at("file@.sh"), &script);
    write(at("kit.zip"), packing::zip(CODES, script.as_bytes()));
    link(at(&format!("link@{body}")), CODES);
}

/// Runs a command in the terminal, and gives all that it wrote there.
fn in_terminal(sandbox: &Sandbox, words: &str) -> Terminal {
    let mut command = command_in(sandbox);
    command.args(words.split(' ').map(|word| word.replace('@', CODES)));
    Terminal::start(command)
}

fn infested() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.variables.push(("USER", CODES.into()));
    sandbox.git("init");
    sandbox.git("commit --allow-empty -m start");
    let must = |words: &str| {
        let mut terminal = in_terminal(&sandbox, words);
        assert_eq!(terminal.finish(), 0, "{words}: {}", terminal.raw);
    };
    let gone = sandbox.project.join(format!("gone{CODES}"));
    add_skill(&gone, "lost");
    must("baseline gone@ --yes");
    std::fs::remove_dir_all(gone).unwrap();
    for name in ["trusted", "changed"] {
        add(&sandbox, &format!(".claude/skills/{name}@"), name, "One.");
    }
    for item in sandbox.json("queue")["items"].as_array().unwrap() {
        must(&format!(
            "{} --reason @",
            sandbox.approval(item["id"].as_str().unwrap())
        ));
    }
    must("lock");
    add(&sandbox, ".claude/skills/changed@", "changed", "Two.");
    add(&sandbox, ".claude/skills/new@", "new", "Three.");
    add(&sandbox, "draft@", "draft", "Four.");
    // A proposal is installed under its name, which must be a plain one.
    let draft = skill("draft", "Four.").replacen("draft", "draft\"\nother: \"", 1);
    write(
        sandbox.project.join(format!("draft{CODES}/SKILL.md")),
        draft,
    );
    must("propose draft@ --into .claude/skills --by @ --reason @");

    link(sandbox.root.join(format!("dead{CODES}")), CODES);
    write(
        sandbox.project.join(format!("inbox{CODES}/{CODES}.zip")),
        CODES,
    );
    write(
        sandbox.project.join(format!("bad{CODES}.toml")),
        format!("{} = 1", json!(CODES)),
    );
    let servers = json!({ "mcpServers": { CODES: { "command": "npx", "args": [CODES] } } });
    write(sandbox.project.join(".mcp.json"), servers.to_string());
    write(
        sandbox.project.join(".claude/settings.json"),
        json!({ CODES: CODES }).to_string(),
    );
    let rule = format!(
        "[[rule]]\nid = 'own'\nfamily = 'exfiltration'\nseverity = 'high'\n\
         title = {0}\nreason = {0}\nremedy = {0}\n[[rule.match]]\nall = ['two']\n",
        json!(CODES)
    );
    write(sandbox.top.join("state/config.toml"), rule);
    sandbox
}

#[test]
fn every_command_is_tried() {
    let help = Sandbox::new().run("--help-all");
    // The first three print only our own text, and `run` opens the terminal UI.
    let tried_apart = [
        "demo",
        "completions",
        "manual",
        "run",
        "watch",
        "hook",
        "mcp",
    ];
    for listed in Regex::new(r"(?m)^  ([a-z]+) ")
        .unwrap()
        .captures_iter(&help)
    {
        let mut tried = COMMANDS.iter().chain(&tried_apart);
        assert!(
            tried.any(|words| words.split(' ').next() == Some(&listed[1])),
            "{}",
            &listed[1]
        );
    }
}

fn no_command_passes_one_on(format: &str) {
    let sandbox = infested();
    for words in COMMANDS {
        let mut terminal = in_terminal(&sandbox, &format!("{words} --format {format}"));
        let may_be_refused = ["restore", "role save @"]
            .iter()
            .any(|start| words.starts_with(start));
        assert!(
            terminal.finish() < 2 || may_be_refused,
            "{words}: {}",
            terminal.raw
        );
        assert_inert(words, &terminal.raw, COLOURS);
    }
}

#[test]
fn in_text() {
    no_command_passes_one_on("text");
}

#[test]
fn in_json() {
    no_command_passes_one_on("json");
}

#[test]
fn in_the_other_formats_and_in_errors() {
    let sandbox = infested();
    let formats = [
        "check --format sarif",
        "check --format github",
        "check --format markdown",
        "check --format markdown --since HEAD",
        "rules --format markdown",
    ];
    for words in formats.iter().chain(FAILURES) {
        let mut terminal = in_terminal(&sandbox, words);
        assert_eq!(
            terminal.finish() == 2,
            FAILURES.contains(words),
            "{words}: {}",
            terminal.raw
        );
        assert_inert(words, &terminal.raw, COLOURS);
    }
}

#[test]
fn in_a_prompt_and_in_a_stream() {
    let sandbox = infested();
    for words in ["approve changed@", "approve p1", "reject new@"] {
        let mut terminal = in_terminal(&sandbox, words);
        assert_eq!(terminal.press("no\n").finish(), 2);
        assert!(terminal.raw.contains("not confirmed"), "{}", terminal.raw);
        assert_inert(words, &terminal.raw, COLOURS);
    }
    for (format, start) in [("text", "Watching"), ("json", "ready")] {
        let mut terminal = in_terminal(&sandbox, &format!("watch --format {format}"));
        terminal.sees(start);
        add(
            &sandbox,
            &format!(".claude/skills/{format}@"),
            "saved",
            "Five.",
        );
        terminal.until("the save", |terminal| terminal.raw.contains("666m"));
        assert_inert(format, terminal.raw.rsplit_once('\r').unwrap().0, COLOURS);
    }
}

/// A client may show these replies, or log them, in its own terminal.
#[test]
fn in_the_replies_of_the_hook_and_the_server() {
    let sandbox = infested();
    let path = format!(".claude/skills/fresh/{CODES}");
    let payload = hook_payload("Bash", json!({ "command": format!("touch '{path}'") }));
    let draft = json!({ "files": { "SKILL.md": skill("sent", "Six.") } });
    let messages = mcp_messages(&[("list_skills", json!({})), ("check_skill", draft)]);
    for (words, input) in [("hook --client claude", payload), ("mcp", messages)] {
        let ended = finish(&mut sandbox.command(BINARY, words), input.as_bytes());
        ended.says(0, "666m");
        assert_inert(words, &ended.printed, "^");
    }
}

/// The keys to press, and what is then seen.
type Step = (&'static str, &'static str);

/// Each place in the TUI, with the dialogs to open there.
#[rustfmt::skip]
const TOUR: &[(Step, &[Step])] = &[
    (("1", "⟨hidden comment⟩"), &[("!", "Where skillvet looks"), ("?", "╭ Help")]),
    (("1", "⟨hidden comment⟩"), &[("a", "Approve changed⟨ESC⟩"), ("r", "Reject changed⟨ESC⟩")]),
    (("1", "⟨hidden comment⟩"), &[("m", "Save changed⟨ESC⟩"), ("o", "Disable changed⟨ESC⟩")]),
    (("v", "```⟨ESC⟩"), &[("S", "as state?"), ("M", "which root?"), ("u", "Undo: approved")]),
    (("2jj", "╭ changed⟨ESC⟩"), &[("b", "Trusts 1 config")]),
    (("k", "╭ draft"), &[("a", "╭ Approve draft"), ("i", "which root?")]),
    (("3", "Dearest first"), &[]),
    (("4", "╭ History"), &[]),
    (("1G", "MCP servers: ⟨ESC⟩"), &[]),
    (("g", "runs unasked a Stop hook"), &[]),
    (("\x1b[Z\x1b[Z", "Remove the character"), &[("x", "Passes"), ("A", "╭ Accept")]),
    (("c", "╭ Checks"), &[]),
];

#[test]
fn in_every_tab_and_dialog_and_in_the_title() {
    let sandbox = infested();
    let mut terminal = Terminal::open(&sandbox, "--theme dark");
    terminal.sees("runs unasked");
    // The screen buffer drops control codes, which would be safe but hide them.
    let is_spelled_out = |terminal: &Terminal| {
        let screen = terminal.screen().contents();
        assert!(!screen.contains("x[666m"), "{screen}");
    };
    for ((keys, sight), dialogs) in TOUR {
        is_spelled_out(terminal.press(keys).sees(sight).sees("⟨ESC⟩"));
        for (key, title) in *dialogs {
            is_spelled_out(terminal.press(key).sees(title).sees("⟨ESC⟩"));
            terminal.press(ESCAPE).loses(title);
        }
    }
    assert_eq!(terminal.press("q").finish(), 0);
    let colour = "(?:[0-9]{1,2}|[345]8;5;[0-9]+)";
    let colours = format!(r"\x1b\[(?:{colour}(?:;{colour})*)?m");
    let ours = format!(r"{colours}|\x1b\[[0-9;?]*[HJhlt]|\x1b\]0;skillvet( \(\d+ waiting\))?\x07");
    assert_inert("the TUI", &terminal.raw, &ours);
}
