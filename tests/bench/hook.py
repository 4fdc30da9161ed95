#!/usr/bin/env python3
"""Time the hook on unrelated calls beside `skillvet --version`: hook.py BINARY"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from catalogs import install_plugins

ROUNDS = 300
# How many skills and plugins are installed.
CATALOG_SIZES = ((0, 0), (10_000, 0), (0, 200))
CALLS = {
    "write": ("Write", {"file_path": "src/main.rs", "content": "fn main() {}\n" * 100}),
    "shell": ("Bash", {"command": 'cd src && cargo test 2>&1 | tail -n 20 > "$HOME/out.txt"'}),
    "read": ("Read", {"file_path": "src/main.rs"}),
}


def seconds(command: list[str], payload: bytes, home: Path) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        command, input=payload, env={"HOME": str(home)}, cwd=home, capture_output=True, check=True
    )
    elapsed = time.perf_counter() - started
    if payload and done.stdout:
        sys.exit(f"an unrelated call got a reply: {done.stdout!r}")
    return elapsed


def measure(binary: str, home: Path) -> dict[str, float]:
    """Medians. The commands take turns, so that the machine's drift hits them alike."""
    runs = {"--version": ([binary, "--version"], b"")}
    for name, (tool, arguments) in CALLS.items():
        call = {
            "hook_event_name": "PreToolUse",
            "cwd": str(home / "project"),
            "tool_name": tool,
            "tool_input": arguments,
        }
        runs[name] = ([binary, "hook", "--client", "claude"], json.dumps(call).encode())
    rounds = [{name: seconds(*run, home) for name, run in runs.items()} for _ in range(ROUNDS)]
    return {name: statistics.median(times[name] for times in rounds) for name in runs}


def main(binary: str) -> None:
    for size, plugins in CATALOG_SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch)
            (home / "project/.git").mkdir(parents=True)
            for number in range(size):
                folder = home / f".claude/skills/skill-{number}"
                folder.mkdir(parents=True)
                (folder / "SKILL.md").write_text(f"---\nname: skill-{number}\n---\n")
            if plugins:
                install_plugins(home, plugins)
            os.sync()
            medians = measure(os.path.abspath(binary), home)
        for name, median in medians.items():
            ratio = median / medians["--version"]
            catalog = f"{size:6} skills {plugins:4} plugins"
            print(f"{catalog}  {name:10} {median * 1000:6.2f} ms  {ratio:.2f} times")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
