#!/usr/bin/env python3
"""Time `skillvet check` beside its peers: scanners.py BINARY FOLDER [AGNIX [CISCO_SKILL_SCANNER]]

Deals the skills under FOLDER into samples, and runs each tool on a copy of each. One large skill
can double a sample's time, so no single sample is a fair figure.
"""

import json
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import catalogs
from timing import leave_the_network, medians, report, run, sha256sum

SAMPLE_SIZE = 300
ROUNDS = 7


def time_sample(skills: list[Path], binary: str, agnix: str, cisco: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        sample = home / "sample"
        for number, skill in enumerate(skills):
            shutil.copytree(skill, sample / str(number) / skill.name, symlinks=True)
        os.sync()  # or writing the copy out would compete with the first tool

        check = [binary, "check", str(sample), "--format", "json"]
        print(json.loads(run(check, home).output)["summary"])
        quick = {
            "skillvet check": lambda: run(check, home).seconds,
            "sha256sum": lambda: run(sha256sum(sample), home).seconds,
        }
        if agnix:
            quick["agnix"] = lambda: run([agnix, "--format", "json", str(sample)], home).seconds
        # Cisco's scanner takes a minute, so it runs once, between two halves of the others' runs.
        before = medians(ROUNDS, quick)
        scan = [cisco, "scan-all", str(sample), "--recursive", "--format", "json"]
        slow = {"skill-scanner": run(scan, home).seconds} if cisco else {}
        after = medians(ROUNDS, quick)
    return {name: statistics.mean([before[name], after[name]]) for name in quick} | slow


def main(binary: str, folder: str, agnix: str = "", cisco: str = "") -> None:
    with tempfile.TemporaryDirectory() as home:
        skills = catalogs.real_skills(binary, Path(folder), Path(home))
    count = max(1, round(len(skills) / SAMPLE_SIZE))
    timed = []
    for first in range(count):
        sample = skills[first::count]
        timed.append(time_sample(sample, binary, agnix, cisco))
        report(f"A full check of {len(sample)} skills", timed[-1])
    report("All samples together", {name: sum(one[name] for one in timed) for name in timed[0]})


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4, 5):
        sys.exit(__doc__)
    leave_the_network()
    main(*map(os.path.abspath, sys.argv[1:]))
