#!/usr/bin/env python3
"""Count the lines to read in real updates, beside `git diff --stat`."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import run

UPDATES_PER_REPOSITORY = 12
# A repository's own tests are no part of what it publishes, and may be harmful on purpose.
WITHOUT_TESTS = ":(exclude)tests"


def git(repository: Path, *arguments: str) -> bytes:
    return subprocess.check_output(["git", "-C", str(repository), *arguments])


def export(repository: Path, commit: str, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    archive = git(repository, "archive", commit, WITHOUT_TESTS)
    subprocess.run(["tar", "-xC", str(folder)], input=archive, check=True)
    # Git does not count the files behind a link a second time.
    subprocess.run(["find", str(folder), "-type", "l", "-delete"], check=True)


def measure(binary: str, repository: Path, old: str, new: str) -> tuple[int, int]:
    """Git's changed lines in the files of the queued items, and skillvet's lines to read."""
    with tempfile.TemporaryDirectory() as scratch:
        home, checkout = Path(scratch), Path(scratch) / "checkout"

        def ask(*arguments: str) -> dict[str, list[dict[str, str]]]:
            answer: dict[str, list[dict[str, str]]] = json.loads(
                run([binary, *arguments, "--format", "json"], home).output
            )
            if "error" in answer:
                sys.exit(f"{arguments[0]} failed: {answer['error']}")
            return answer

        export(repository, old, checkout)
        ask("baseline", str(checkout), "--yes")
        for item in ask("queue", str(checkout))["items"]:
            ask("approve", item["id"], "--digest", item["digest"], "--yes")
        export(repository, new, checkout)
        queue = ask("queue", str(checkout))

    grouped = {part for group in queue["groups"] for part in group["parts"]}
    rows = queue["groups"] + [item for item in queue["items"] if item["id"] not in grouped]
    paths = [item[key] for item in queue["items"] for key in ("path", "renamed_from") if item[key]]
    inside = [os.path.relpath(path, checkout) for path in paths]
    if not inside:
        return 0, 0
    inside.append(WITHOUT_TESTS)
    counts = git(repository, "diff", "--numstat", old, new, "--", *inside).splitlines()
    numbers = [number for line in counts for number in line.split(b"\t")[:2] if number != b"-"]
    return sum(map(int, numbers)), sum(int(row["lines_to_read"]) for row in rows)


def latest_updates(repository: Path) -> list[tuple[str, str]]:
    """The last commits on the main line that edit a SKILL.md."""
    options = ["--first-parent", "--diff-filter=M", "--no-patch", "--format=%h"]
    log = git(repository, "log", *options, f"-{UPDATES_PER_REPOSITORY}", "--", "*SKILL.md")
    return [(f"{commit}^", commit) for commit in log.decode().split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--range", help="one update, as OLD..NEW, in place of the latest ones")
    options = parser.parse_args()
    results = []
    for repository in options.repositories:
        updates = [options.range.split("..")] if options.range else latest_updates(repository)
        for old, new in updates:
            changed, to_read = measure(options.binary, repository, old, new)
            print(f"{repository} {new}: git {changed}, to read {to_read}", flush=True)
            results += [(changed, to_read)] if changed else []
    for name, gather in (("median", statistics.median), ("total", sum)):
        by_git, ours = (gather(column) for column in zip(*results, strict=True))
        print(f"{name} of {len(results)}: git {by_git}, to read {ours}, {ours / by_git:.0%}")


if __name__ == "__main__":
    main()
