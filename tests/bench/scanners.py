#!/usr/bin/env python3
"""Time `skillvet check` beside its peers: scanners.py BINARY FOLDER [AGNIX [CISCO_SKILL_SCANNER]]

Copies an evenly spaced sample of the skills under FOLDER, and runs each tool on that copy.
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


def main(binary: str, folder: str, agnix: str = "", cisco: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        sample = home / "sample"
        skills = catalogs.real_skills(binary, Path(folder), home)
        for number, skill in enumerate(catalogs.evenly_spaced(skills, SAMPLE_SIZE)):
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
    both = {name: statistics.mean([before[name], after[name]]) for name in quick}
    report(f"A full check of {SAMPLE_SIZE} skills", both | slow)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4, 5):
        sys.exit(__doc__)
    leave_the_network()
    main(*map(os.path.abspath, sys.argv[1:]))
