//! Many processes on one store, from before it exists.

use crate::sandbox::*;
use crate::terminal::Terminal;

#[test]
fn a_screen_commands_and_fifty_hooks_lose_nothing() {
    let sandbox = &Sandbox::new();
    let own: Vec<String> = (0..5).map(|number| format!("own-{number}")).collect();
    own.iter()
        .for_each(|name| drop(add_skill(&sandbox.root, name)));
    let approvals: Vec<String> = own[1..].iter().map(|name| sandbox.approval(name)).collect();
    let mut terminal = Terminal::open(sandbox, "");
    terminal.sees("watching").press("a").sees("Approve own-0");

    std::thread::scope(|scope| {
        for number in 0..50 {
            scope.spawn(move || {
                let name = format!("held-{number}");
                let file = sandbox.root.join(&name).join("SKILL.md");
                let reason = sandbox.claude_writes(file, &skill_md(&name, "Count."));
                assert!(reason.contains("held for review"), "{reason}");
            });
        }
        let others = ["list", "queue", "log", "proposals", "check", "gc", "gc"];
        for command in approvals.iter().map(String::as_str).chain(others) {
            scope.spawn(move || sandbox.run(command));
        }
        terminal.press("y").sees("Done: approved own-0");
    });

    terminal.sees("Queue 50");
    assert_eq!(sandbox.queue().matches(" proposed").count(), 50);
    assert_eq!(sandbox.statuses().matches(" approved").count(), 5);
    assert!(!terminal.raw.contains("locked") && !sandbox.store().join("hook-faults.log").exists());
    sandbox.approve("held-49");
}
