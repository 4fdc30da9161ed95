//! Fuzzes the reading of patches and shell commands. Nothing is run or written.

use std::path::Path;

use super::{Action, patch, shell};
use crate::fuzz::{self, seeds};
use crate::sys::Env;

const PATCHES: &[&str] = &[
    "*** Begin Patch\n*** Add File: a/SKILL.md\n+one\n+two\n*** End Patch\n",
    "*** Update File: a\n@@ two\n-x\n+y\n one\n@@\n+end\n*** Delete File: b\n",
    "*** Update File: a\n*** Move to: b\n@@\n one\n-x\n*** Move File: b -> c\n",
];
const COMMANDS: &[&str] = &[
    "mkdir -p skills/{a,b} && cd skills/a && cat > SKILL.md <<'E'\ntext\nE\n",
    "D=${HOME:-~}/skills; (pushd $D; cp -r -t . a b; mv a $PWD/b; ln -s a b; popd) | tee -a log",
    "sudo env A=1 sh -c 'eval \"rm -rf a\"'; sed -i s/a/b/ c; tar -C a -xf b; unzip a -d b",
    "git -C a clone https://git.example/a.git b; curl -o a https://get.example; wget -P a b",
    "apply_patch <<E\n*** Add File: a\n+b\nE\nskillvet approve a; npx skills add a",
    "python3 -c \"open('a/b','w').write('c')\"; find a -name b -delete; dd of=a; rsync a/ b",
];

#[test]
fn fuzz_patches() {
    fuzz::text("patches", PATCHES, |text, _| {
        let actions = patch::actions(text, |path| path.into());
        assert_eq!(patch::is_patch(text), !actions.is_empty());
        for action in actions {
            if let Action::Change(_, edit) = action {
                let _ = edit.apply(Some("one\nx\ntwo\nx\none\n"));
            }
        }
    });
}

#[test]
fn fuzz_shell_commands() {
    let top = tempfile::tempdir().unwrap();
    let env = Env::confined_to(top.path());
    let scripts = seeds::examples()
        .into_iter()
        .filter(|(path, _)| path.ends_with(".sh"));
    let mut seeds: Vec<String> = scripts.map(|(_, text)| text).collect();
    seeds.extend(COMMANDS.repeat(10).into_iter().map(String::from));
    fuzz::text("shell", &seeds, |command, _| {
        let traced = [shell::Syntax::Posix, shell::Syntax::PowerShell]
            .map(|syntax| shell::actions(&env, &env.cwd, command, syntax));
        for action in traced.into_iter().flatten().flatten() {
            if let Action::Change(path, _) | Action::AddUnknownFiles(path) | Action::Modify(path) =
                action
            {
                assert!(Path::is_absolute(&path), "{path:?}");
            }
        }
    });
}
