//! Shell commands that the gate stops, and those that it must not.

use serde_json::json;

use crate::sandbox::{Sandbox, add_skill, link, write};

const STOPPED: &str = r#"
echo hi > .claude/skills/new/SKILL.md
mkdir -p .claude/skills/new/scripts && touch x
cat <<'E' >~/.agents/skills/new/SKILL.md ⏎text⏎E
cd .claude && cd skills; printf x | sudo tee -a new/SKILL.md
D="$HOME/.claude/skills/new"; cp work/tally/SKILL.md "${D}/SKILL.md"
echo x >"${CODEX_HOME:-$HOME/.codex}/skills/new/SKILL.md"
cp -r work/tally/. .claude/skills/new
cp -rt .claude/skills work/other
mv work/other short/
ln -s "$PWD/work/other" work/../.claude/skills/
rsync -a work/ .claude/skills
git clone --depth 1 https://git.example/a/b.git .claude/skills/b
cd short && git clone https://git.example/a/b.git
curl -sSLo .claude/skills/new/SKILL.md https://get.example/x
unzip -q pack.zip -d .claude/skills
tar xzf pack.tgz -C ~/.claude/skills
bash -lc 'echo x > .claude/skills/new/SKILL.md'
bash <<E⏎touch .claude/skills/new/SKILL.md⏎E
python3 -c "open('.claude/skills/new/SKILL.md', 'w').write('x')"
cd work && python3 - <<E⏎Path("../.claude/skills/new/SKILL.md").write_text("x")⏎E
Set-Content -Path .claude/skills/new/SKILL.md -Value x
git clone https://git.example/b.git ~/.claude/skills/b --depth 1
git -C ~/.claude/skills clone https://git.example/b.git
gh repo clone a/b ~/.claude/skills/b
rsync -a work/other .claude/skills/ --exclude .git
find work -maxdepth 1 -exec cp -r {} .claude/skills/ \;
npx degit a/b/skills/pdf .claude/skills/pdf
scp -r host.example:pdf .claude/skills/
python3 tools/init_skill.py new --path .claude/skills
python3 -c "import shutil; shutil.copytree('work/other', '.claude/skills/new')"
mkdir -p .claude/{skills/new,commands}
uv run skillvet approve p1
npx -y skills@latest add owner/repo
skillvet approve p1 --digest d --yes
skillvet run -- skillvet approve p1 --yes
skillvet run -- sh -c 'echo x > .claude/skills/new/SKILL.md' --help
skillvet approve --yes -- p1 --help
yes | /usr/bin/env A=1 ~/bin/skillvet baseline
echo $(skillvet undo --yes)
skillvet setup claude --remove --yes
rm -rf $SKILLVET_HOME
sqlite3 ../state/store.db 'delete from decisions'
echo 'gate.create = "ask"' >> ../state/config.toml
"#;

const LEFT_ALONE: &str = r#"
cat .claude/skills/tally/SKILL.md .claude/skills/absent/SKILL.md
ls -la .claude/skills $SKILLVET_HOME 2>&1 | grep -c . > /dev/null
grep -r word .claude/skills > found.txt
find .claude/skills -name SKILL.md | xargs wc -l
cp -r .claude/skills/tally /tmp/copy
skillvet run -- skillvet approve --help
mkdir -p .claude/skills ~/.agents/skills
(cd .claude/skills && ls); mkdir new
echo "mkdir .claude/skills/new; skillvet approve" >> notes.md
cat > notes.md <<E⏎echo x > .claude/skills/new/SKILL.md⏎E
git commit -m "skillvet approve: add .claude/skills/new/SKILL.md"
tar czf pack.tgz -C .claude/skills tally
python3 .claude/skills/tally/scripts/run.py input.txt
python3 -c "print(open('.claude/skills/tally/SKILL.md').read())"
skillvet propose work/other --into .claude/skills && skillvet queue
skillvet approve tally --dry-run
chmod +x $SKILLVET_HOME/drafts/a/new/run.sh; echo x > ../state/drafts/a/new/SKILL.md
md5sum .claude/skills/{tally,absent}/SKILL.md
gh api repos/a/b/contents/.claude/skills/new/SKILL.md
xdg-open https://git.example/a/.claude/skills/new/SKILL.md
docker exec c cat /app/.claude/skills/new/SKILL.md
pushd .claude/skills && ls && popd && mkdir -p dist
command -v skillvet jq
rm -rf .claude/skills/tally/scripts/__pycache__ && pytest
echo 'unclosed
"#;

const STOPPED_IF_STRICT: &str = "
echo more >> .claude/skills/tally/SKILL.md
sed -i s/a/b/ .claude/skills/tally/scripts/run.sh
sed -i s/a/b/ .claude/skills/*/SKILL.md
for s in tally; do sed -i s/a/b/ .claude/skills/$s/SKILL.md; done
rm .claude/skills/tally/*.log
cp -r work/tally .claude/skills/
mv .claude/skills/tally /tmp/gone
rm -rf .claude/skills/*
rm -r .claude/skills
";

#[test]
fn only_plain_creations_decisions_and_writes_to_the_store_are_stopped() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox.root, "tally");
    add_skill(&sandbox.project.join("work"), "tally");
    write(sandbox.project.join("work/other/SKILL.md"), "x");
    link(sandbox.project.join("short"), ".claude/skills");
    for (commands, expected) in [
        (STOPPED, [true; 2]),
        (LEFT_ALONE, [false; 2]),
        (STOPPED_IF_STRICT, [false, true]),
    ] {
        for command in commands.trim().lines() {
            let reasons = ["", "--strict"].map(|options| {
                sandbox.claude(
                    options,
                    "Bash",
                    json!({ "command": command.replace('⏎', "\n") }),
                )
            });
            assert_eq!(
                reasons.each_ref().map(|reason| !reason.is_empty()),
                expected,
                "{command}: {reasons:?}"
            );
            assert!(
                reasons[1].is_empty() || reasons[1].contains("skillvet propose"),
                "{command}: {reasons:?}"
            );
        }
    }
    assert!(
        sandbox
            .claude_writes("../state/store.db", "x")
            .contains("not yours to change")
    );
}

#[test]
fn a_patch_sent_through_the_shell_is_held_with_its_content() {
    let sandbox = Sandbox::new();
    let command = "cd .claude && apply_patch <<'E'\n*** Begin Patch\n*** Add File: skills/a/SKILL.md\n+x\n*** End Patch\nE";
    assert!(
        sandbox
            .claude("", "Bash", json!({ "command": command }))
            .contains("held for review")
    );
    assert_eq!(sandbox.queue(), "a proposed");
}
