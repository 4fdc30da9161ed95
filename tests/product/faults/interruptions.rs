//! A decision that is killed or cannot write is wholly made or wholly not.

use super::scenes::{Rehearsal, SCENES};
use crate::sandbox::*;

fn kill_at_each_step(rehearsal: &Rehearsal) {
    let run = |command: &str, point: &str| {
        let mut command = rehearsal.sandbox.command(BINARY, command);
        command
            .env("SKILLVET_TEST_KILL_AT", point)
            .output()
            .unwrap()
    };
    for step in 1.. {
        rehearsal.rewind();
        let ended = run(&rehearsal.command, &step.to_string());
        if ended.status.success() {
            return assert!(step > 1, "`{}` was hardly killed", rehearsal.command);
        }
        // The recovery is killed too.
        run("log", "1");
        rehearsal.check(&ended, &format!("a kill at step {step}"));
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_kill_at_any_step_of_any_decision_is_finished_or_reverted() {
    for (_, scene) in SCENES {
        kill_at_each_step(&Rehearsal::of(Sandbox::new(), scene));
    }
}

#[test]
#[cfg(debug_assertions)]
fn the_same_holds_with_the_store_on_another_filesystem() {
    for (_, scene) in [SCENES[2], SCENES[4], SCENES[5], SCENES[6]] {
        let Some((sandbox, _elsewhere)) = Sandbox::with_store_elsewhere() else {
            return eprintln!("skipped: /dev/shm is not a second filesystem");
        };
        kill_at_each_step(&Rehearsal::of(sandbox, scene));
    }
}

/// A limit on the size of files fails a write as a full disk does.
#[test]
fn a_disk_that_fills_up_at_any_point_loses_nothing() {
    let rehearsal = Rehearsal::of(Sandbox::new(), |sandbox| {
        let skill = sandbox.approved_skill("tally");
        write(skill.join("long.md"), "Count. ".repeat(6000));
        "reject tally --yes".into()
    });
    for blocks in (0..).step_by(16) {
        rehearsal.rewind();
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {}",
            rehearsal.command
        );
        let mut shell = rehearsal.sandbox.command("sh", "-c");
        let ended = shell.args([&script, BINARY]).output().unwrap();
        rehearsal.check(&ended, &format!("room for {blocks} blocks"));
        if ended.status.success() {
            return assert!(blocks > 64);
        }
        assert_eq!(ended.status.code(), Some(2));
    }
}

const WRITES: &str = "write pwrite64 ftruncate fsync fdatasync mkdir rename renameat2 symlink \
                      unlink unlinkat rmdir chmod fchmod lchown";

/// Returns how many faults were injected.
fn inject_at_each_call(rehearsal: &Rehearsal, call: &str, fault: &str, onwards: &str) -> usize {
    let trace = rehearsal.sandbox.top.join("trace");
    let hits = |nth: &usize| {
        rehearsal.rewind();
        let injection = format!("{call}:{fault}:when={nth}{onwards}");
        let options = format!(
            "-o {} -e trace={call} -e inject={injection}",
            trace.display()
        );
        let mut strace = rehearsal.sandbox.command("strace", &options);
        let ended = strace
            .arg(BINARY)
            .args(rehearsal.command.split(' '))
            .output()
            .unwrap();
        rehearsal.check(&ended, &injection);
        ["INJECTED", "killed by"]
            .iter()
            .any(|mark| read(&trace).contains(mark))
    };
    (1..).take_while(hits).count()
}

#[test]
fn a_disk_too_full_to_sync_or_to_take_a_rename_back_loses_nothing() {
    let probe = std::process::Command::new("strace").arg("true").output();
    if !probe.is_ok_and(|probe| probe.status.success()) {
        return eprintln!("skipped: strace does not run here");
    }
    let (_, install_an_update) = SCENES[1];
    let rehearsal = Rehearsal::of(Sandbox::new(), install_an_update);
    let faults = ["rename", "renameat2", "fsync"]
        .map(|call| inject_at_each_call(&rehearsal, call, "error=ENOSPC", "+"));
    assert!(faults.iter().sum::<usize>() >= 2, "{faults:?}");
}

#[test]
#[ignore = "takes minutes, and needs strace"]
fn every_system_call_that_writes_is_killed() {
    inject_in_every_scene(&[("signal=KILL", "")]);
}

#[test]
#[ignore = "takes minutes, and needs strace"]
fn every_system_call_that_writes_is_failed() {
    inject_in_every_scene(&[("error=ENOSPC", "+"), ("error=EROFS", "")]);
}

/// Each fault comes with `+` if it lasts.
fn inject_in_every_scene(faults: &[(&str, &str)]) {
    let both_ways = SCENES
        .into_iter()
        .flat_map(|one| [(one, false), (one, true)]);
    for ((name, scene), must_copy) in both_ways {
        let (elsewhere, _guard) = Sandbox::with_store_elsewhere().unwrap();
        let rehearsal = Rehearsal::of(if must_copy { elsewhere } else { Sandbox::new() }, scene);
        let mut count = 0;
        for call in WRITES.split(' ') {
            for (fault, onwards) in faults {
                count += inject_at_each_call(&rehearsal, call, fault, onwards);
            }
        }
        println!("{name}, copying {must_copy}: {count} faults");
        assert!(count > 20);
    }
}
