#!/usr/bin/env python3
"""Install an old commit with `npx skills` and Claude Code, and update it with skillvet.

REPOSITORY is a local clone of a marketplace with skills. Needs what run.py needs.
"""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

from agent import prepared
from failure import Failure, expect
from isolation import Sandbox
from packages import DEFAULT_CACHE, NODE, Package, install
from recipes import CLIENTS

SKILLS = Package("npm", "skills", "1.7.4")
# git turns this address into the clone's, so the installers record an ordinary remote.
URL = "https://git.example/team/kit.git"
LOCAL_EDIT = "\nKeep answers short on this machine.\n"


def bytes_in_roots(box: Sandbox) -> dict[Path, str]:
    roots = [box.home / folder for folder in (".agents", ".claude/skills", ".claude/plugins")]
    files = [path for root in roots for path in root.rglob("*") if path.is_file()]
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def check(binary: Path, options: argparse.Namespace) -> str:
    client = CLIENTS["claude"]
    programs = [install(package, options.cache) for package in (NODE, SKILLS)]
    with prepared(client, options.cache, programs) as box:
        upstream = box.top / "upstream"

        def shell(command: str) -> str:
            return box.run(["sh", "-c", command], {**client.variables, "DO_NOT_TRACK": "1"})

        def skillvet(*words: str) -> Any:
            return json.loads(box.run([str(binary), *words, "--format", "json"]))

        shell(f"git clone -q {options.repository} {upstream}")
        shell(f"git -C {upstream} checkout -qB main {options.old}")
        shell(f"git config --global url.file://{upstream}.insteadOf {URL}")
        shell(f"skills add {URL} --global --yes --agent claude-code codex --skill '*'")
        shell(f"claude plugin marketplace add {URL} && claude plugin install {options.plugin}")
        edited = box.home / ".agents/skills" / options.skill / "SKILL.md"
        edited.write_text(edited.read_text() + LOCAL_EDIT)
        skillvet("baseline", "--yes")
        origins = [skill["origin"] for skill in skillvet("list")["skills"]]
        recorders = {origin and origin["recorded_by"] for origin in origins}
        expect(recorders == {"npx-skills", "marketplace"}, f"origins are from {recorders}")

        def approve_all() -> None:
            while waiting := skillvet("queue")["items"]:
                item = waiting[0]["id"]
                skillvet("approve", item, "--yes", "--digest", skillvet("diff", item)["digest"])

        approve_all()
        shell(f"git -C {upstream} checkout -qB main {options.new}")
        before = bytes_in_roots(box)
        updates = skillvet("update", "--yes")["updates"]
        staged = [one["names"][0] for one in updates if one["outcome"] == "staged"]
        expect({options.skill, options.plugin.split("@")[0]} <= set(staged), f"staged: {staged}")
        expect(bytes_in_roots(box) == before, "a root changed before approval")
        approve_all()
        expect(bytes_in_roots(box) != before, "approval installed nothing")

        shell("skills update --global --yes")
        shell(f"claude plugin marketplace update && claude plugin update {options.plugin}")
        expect(edited.read_text().endswith(LOCAL_EDIT), "the local edit is gone")
        waiting = [shell(f"{binary} diff {item['id']}") for item in skillvet("queue")["items"]]
        expect(not waiting, "after the installers' own updates, these wait:\n" + "".join(waiting))
    return f"{len(origins)} skills with origins; {len(staged)} of {len(updates)} items updated"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("old", help="the commit to install")
    parser.add_argument("new", help="the commit to update to")
    parser.add_argument("plugin", help="as NAME@MARKETPLACE")
    parser.add_argument("skill", help="one that changes between the commits")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    options = parser.parse_args()
    try:
        print("pass", check(options.binary.resolve(), options))
    except Failure as failure:
        print("FAIL", failure)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
