#!/usr/bin/env python3
"""Count the fetches of `update`, and time `run`: sources.py BINARY SKILLS SCRATCH"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from catalogs import build, real_skills, root_of
from timing import environment, leave_the_network, medians, report, run, sha256sum

SOURCES = 5
UPDATED = 200
INSTALLED = 300
ROUNDS = 21


def commit(repository: Path, subject: str) -> None:
    git = ["git", "-C", str(repository), "-c", "user.name=Test", "-c", "user.email=t@example.com"]
    for words in (["init", "-q"], ["add", "-Af"], ["commit", "-qm", subject]):
        subprocess.run([*git, *words], check=True)


def trust_all(binary: str, home: Path) -> None:
    run([binary, "baseline", "--yes"], home)
    while items := json.loads(run([binary, "queue", "--format", "json"], home).output)["items"]:
        diff = json.loads(run([binary, "diff", items[0]["id"], "--format", "json"], home).output)
        run([binary, "approve", items[0]["id"], "--yes", "--digest", diff["digest"]], home)


def update(binary: str, home: Path) -> None:
    sources = [home / f"sources/{number}" for number in range(SOURCES)]
    records = {}
    for number, skill in enumerate(sorted(root_of(home).iterdir())):
        source = sources[number % SOURCES]
        shutil.copytree(skill, source / skill.name, symlinks=True)
        records[skill.name] = {"sourceUrl": source.as_uri(), "skillPath": f"{skill.name}/SKILL.md"}
    (home / ".agents").mkdir()
    (home / ".agents/.skill-lock.json").write_text(json.dumps({"skills": records}))
    trust_all(binary, home)
    for source in sources:
        commit(source, "First")
        for main in source.glob("*/SKILL.md"):
            main.write_bytes(main.read_bytes() + b"\nOne more step.\n")
        commit(source, "Add a step")
    trace = home / "trace"
    done = run(["env", f"GIT_TRACE={trace}", binary, "update", "--yes", "--format", "json"], home)
    staged = sum(one["outcome"] == "staged" for one in json.loads(done.output)["updates"])
    fetches = trace.read_text().count("built-in: git fetch")
    print(f"update: {staged} of {UPDATED} staged, {fetches} fetches, {done.seconds:.1f} s")


def start(binary: str, home: Path) -> None:
    trust_all(binary, home)
    subprocess.run([binary, "run", "--", "true"], env=environment(home), cwd=home, check=True)
    seconds = medians(
        ROUNDS,
        {
            "sha256sum": lambda: run(sha256sum(root_of(home)), home).seconds,
            "skillvet run -- echo": lambda: run([binary, "run", "--", "echo"], home).seconds,
            "echo": lambda: run(["echo"], home).seconds,
        },
    )
    report(f"Starting an agent with {INSTALLED} skills", seconds)


def main(binary: Path, folder: Path, scratch: Path) -> None:
    scratch.mkdir(parents=True, exist_ok=True)
    skills = real_skills(str(binary), folder, scratch)
    for count, measure in ((UPDATED, update), (INSTALLED, start)):
        home = scratch / measure.__name__
        shutil.rmtree(home, ignore_errors=True)
        build(skills, count, home)
        measure(str(binary), home)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    leave_the_network()
    main(*(Path(word).resolve() for word in sys.argv[1:]))
