//! What the gate meets on macOS and Windows, as far as any system can show it.

use serde_json::json;

use crate::sandbox::{BINARY, Sandbox, add_skill, link, read, skill_md};

const STOPPED: &str = r#"
Set-Content -Path .claude\skills\new\SKILL.md -Value 'x'
Set-Content -Encoding utf8 -Value x -LiteralPath ".\.claude\skills\new\SKILL.md"
@'⏎text; more⏎'@ | Out-File -Force -FilePath:$env:USERPROFILE\.claude\skills\new\SKILL.md
"x" > ~\.agents\skills\new\SKILL.md
$d = Join-Path $HOME '.claude\skills'; New-Item -ItemType Directory -Force -Path $d -Name new | Out-Null
$dir=".claude\skills\new"⏎if (-not (Test-Path $dir)) { mkdir $DIR }
ni (Join-Path (Join-Path (Get-Location) .claude) skills\new\SKILL.md) -Force
cd .claude\skills; 'x' | ac new\SKILL.md
Copy-Item -Dest .claude\skills -Path work\tally2 -Recurse
Copy-Item -Recurse x, work\tally2 .claude\skills
Set-Content -Value "a","b" .claude\skills\new\SKILL.md
'x' | Out-File -Width 200 .claude\skills\new\SKILL.md
[IO.File]::Copy("work\tally2\SKILL.md", "$PWD\.claude\skills\new\SKILL.md", $true)
robocopy work .claude\skills /E
Expand-Archive pack.zip -DestinationPath "${env:HOME}\.claude\skills"
iwr https://get.example/x -OutFile .claude\skills\new\SKILL.md
[System.IO.File]::WriteAllText("$PWD\.claude\skills\new\SKILL.md", $text)
cmd /c "echo x > .claude\skills\new\SKILL.md"
& "C:\Program Files\skillvet.exe" approve p1 --yes
npx.cmd skills add owner/repo
Remove-Item -Recurse $env:SKILLVET_HOME
"#;

const LEFT_ALONE: &str = r#"
Get-Content .claude\skills\absent\SKILL.md 2>$null | Select-String word
Test-Path .claude\skills\new; gci -Recurse .claude\skills 2>&1 > list.txt
Set-Content notes.md -Value .claude\skills\new\SKILL.md
@"⏎mkdir .claude\skills\new⏎"@ | Set-Content notes.md
Copy-Item .claude\skills\tally work\copy -Recurse # mkdir .claude\skills\new
Write-Host "skillvet approve; x > .claude\skills\new\SKILL.md"
$note = '.claude\skills\new\SKILL.md'; ))( 'unclosed
"#;

#[test]
fn powershells_ordinary_writes_are_stopped() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox.root, "tally");
    add_skill(&sandbox.project.join("work"), "tally2");
    for (commands, is_stopped) in [(STOPPED, true), (LEFT_ALONE, false)] {
        for command in commands.trim().lines() {
            let script = command.replace('⏎', "\n");
            let from_bash = shell_words::join(["pwsh", "-NoProfile", "-Command", &script]);
            for (tool, command) in [("PowerShell", &script), ("Bash", &from_bash)] {
                let reason = sandbox.claude("", tool, json!({ "command": command }));
                assert_eq!(!reason.is_empty(), is_stopped, "{command}: {reason}");
            }
        }
    }
}

#[test]
fn letter_case_counts_only_where_the_disk_says_so() {
    let sandbox = Sandbox::new();
    let write = |path: &str| sandbox.claude_writes(path, &skill_md("new", "Go."));
    let [skill, store] = [".Claude/Skills/new/SKILL.md", "../State/store.db"];
    // With this link, a disk answers as one that ignores case does. A Mac's does so anyway.
    if !sandbox.top.join("PROJECT").exists() {
        assert_eq!([write(skill), write(store)], ["", ""]);
        link(sandbox.top.join("PROJECT"), "project");
    }
    assert!(write(skill).contains("held for review"));
    assert!(write(store).contains("not yours to change"));
    assert!(write("../other/.AGENTS/skills/new/SKILL.md").contains("held for review"));
    sandbox.approve("p1");
    assert!(sandbox.root.join("new/SKILL.md").exists());
}

#[test]
fn started_through_a_link_it_knows_its_own_hook() {
    let mut sandbox = Sandbox::new();
    let folder = sandbox.top.join("bin");
    link(folder.join("skillvet"), BINARY);
    sandbox
        .variables
        .push(("PATH", folder.display().to_string()));
    let run = |arguments| {
        String::from_utf8(
            sandbox
                .command("skillvet", arguments)
                .output()
                .unwrap()
                .stdout,
        )
        .unwrap()
    };
    run("setup claude --project --yes");
    assert!(
        read(sandbox.project.join(".claude/settings.json"))
            .contains("\"skillvet hook --client claude\"")
    );
    assert!(run("doctor claude").contains("became a proposal"));
}
