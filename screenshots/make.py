#!/usr/bin/env python3
"""Capture the screenshots and the tour from the real binary, driven in tmux: make.py BINARY

Needs tmux, Pillow, and the JetBrains Mono, DejaVu Sans Mono and Noto Sans CJK fonts.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cells import render
from PIL import Image

HERE = Path(__file__).parent

# Name, columns, rows, theme and the keys to press.
SHOTS = [
    ("catalog", 132, 38, "dark", "j j j"),
    ("queue", 132, 38, "dark", "2"),
    ("plugin", 132, 38, "dark", "2 j +"),
    ("admission", 132, 38, "dark", "2 G a"),
    ("budget", 132, 30, "dark", "3"),
    ("side-by-side", 132, 30, "light", "2 j j j v"),
    ("small", 80, 24, "dark", "j j j h h"),
]
# Each frame's keys, and its seconds on screen.
TOUR = [
    ("j", 1.0),
    ("j", 0.6),
    ("j", 3.0),
    ("2", 4.5),
    ("r", 3.0),
    ("Enter", 2.5),
    ("3", 2.5),
    ("4", 2.5),
]
PLAIN_SKILLS = {
    "commit-message": "Writes a commit message. Use before a commit.",
    "glossary": "Explains the team's terms. Use when a term is unknown.",
    "stand-up": "Sums up yesterday's work. Use for the daily meeting.",
}
DRAFT = """---
name: changelog
description: {description}
---

# Changelog

1. List the commits since the last tag with `git log --oneline`.
2. Group them under Added, Changed and Fixed.
3. Follow [the house style]({style}).
"""


@dataclass
class Pane:
    tmux: list[str]
    columns: int
    theme: str

    def press(self, keys: str) -> None:
        for key in keys.split():
            subprocess.run([*self.tmux, "send-keys", key], check=True)
            time.sleep(0.4)

    def picture(self) -> Image.Image:
        capture = subprocess.check_output([*self.tmux, "capture-pane", "-peN"], text=True)
        return render(capture, self.columns, self.theme)


@contextmanager
def running(command: list[str], home: Path, columns: int, rows: int, theme: str) -> Iterator[Pane]:
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{home}/socket"]
    variables = [f"HOME={home}", "USER=you", "COLORTERM=truecolor", "TERM=xterm-256color"]
    window = ["-x", str(columns), "-y", str(rows), "-c", str(home)]
    program = ["env", "-i", *variables, *command, "--theme", theme]
    subprocess.run([*tmux, "new-session", "-d", *window, *program], check=True)
    try:
        time.sleep(1.5)
        yield Pane(tmux, columns, theme)
    finally:
        subprocess.run([*tmux, "kill-server"], check=False)
        time.sleep(0.5)


def record_tour(binary: str, home: Path) -> None:
    frames = []
    with running([binary, "demo"], home, 112, 30, "dark") as pane:
        for keys, _ in TOUR:
            pane.press(keys)
            frames.append(pane.picture().quantize(method=Image.Quantize.MAXCOVERAGE))
    durations = [int(seconds * 1000) for _, seconds in TOUR]
    frames[0].save(
        HERE / "tour.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


def capture_watch(binary: str, home: Path) -> None:
    file = home / ".claude/skills/changelog/SKILL.md"
    file.parent.mkdir(parents=True)
    file.write_text(DRAFT.format(description="Changelogs.", style="https://docs.example/style"))
    with running([binary, "watch"], home, 132, 34, "dark") as pane:
        description = "Writes a changelog entry from recent commits. Use when preparing a release."
        file.write_text(DRAFT.format(description=description, style="style.md"))
        time.sleep(0.6)
        pane.picture().save(HERE / "watch.png", optimize=True)


def capture_overview(binary: str, home: Path) -> None:
    """A first run: the demo's latest skills among plain ones, with nothing trusted yet."""
    root = home / ".claude/skills"
    for file in (HERE.parent / "assets/demo").glob("*/**/*.demo"):
        scene, *parts = file.relative_to(HERE.parent / "assets/demo").parts
        if scene in ("user", "later", "proposed"):
            copy = root.joinpath(*parts).with_suffix("")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
    for name, description in PLAIN_SKILLS.items():
        text = f"---\nname: {name}\ndescription: {description}\n---\n\nKeep it short.\n"
        (root / name).mkdir()
        (root / name / "SKILL.md").write_text(text)
    with running([binary], home, 112, 26, "dark") as pane:
        pane.picture().save(HERE / "overview.png", optimize=True)


def main(binary: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for name, columns, rows, theme, keys in SHOTS:
            with running([binary, "demo"], home, columns, rows, theme) as pane:
                pane.press(keys)
                pane.picture().save(HERE / f"{name}.png", optimize=True)
        record_tour(binary, home)
        capture_watch(binary, home)
    with tempfile.TemporaryDirectory() as scratch:
        capture_overview(binary, Path(scratch))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(str(Path(sys.argv[1]).resolve()))
