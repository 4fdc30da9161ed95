"""Catalogs of any size, made from real skills."""

import json
import os
import re
import shutil
from pathlib import Path

from timing import run

NAME_FIELD = re.compile(rb"^name:.*$", re.MULTILINE)
SENTENCE = "Step {0}: read the notes in `notes/{0}.md`, and write what changed to the summary.\n"


def real_skills(binary: str, folder: Path, home: Path) -> list[Path]:
    listing = json.loads(run([binary, "list", str(folder), "--format", "json"], home).output)
    paths = [Path(skill["path"]) for skill in listing["skills"]]
    return [path for path in paths if (path / "SKILL.md").is_file()]


def evenly_spaced(skills: list[Path], count: int) -> list[Path]:
    return [skills[number * len(skills) // count] for number in range(count)]


def root_of(home: Path) -> Path:
    return home / ".claude/skills"


def build(skills: list[Path], count: int, home: Path) -> None:
    """Each copy has a name and a SKILL.md of its own. Its other files are hard links."""
    finished = home / "finished"
    if finished.exists():
        return
    shutil.rmtree(home, ignore_errors=True)
    for number, skill in enumerate(evenly_spaced(skills, count)):
        name = f"sk{number:06}-{skill.name[:40].strip('-')}"
        copy = root_of(home) / name
        shutil.copytree(skill, copy, symlinks=True, copy_function=os.link)
        text = NAME_FIELD.sub(f"name: {name}".encode(), (skill / "SKILL.md").read_bytes(), 1)
        (copy / "SKILL.md").unlink()
        (copy / "SKILL.md").write_bytes(text + f"\nThis is copy {number}.\n".encode())
    finished.touch()
    os.sync()


def install_plugins(home: Path, count: int) -> None:
    """Each is in Claude Code's cache and records, with a hook, a command and three skills."""
    installed = {}
    for number in range(count):
        name = f"pl{number:06}"
        top = home / f".claude/plugins/cache/town/{name}/1.0.0"
        hook = {"hooks": [{"type": "command", "command": "true"}]}
        files = {
            ".claude-plugin/plugin.json": json.dumps({"name": name, "version": "1.0.0"}),
            "hooks/hooks.json": json.dumps({"hooks": {"SessionStart": [hook]}}),
            "commands/sum.md": SENTENCE.format(number),
        }
        for skill in (f"{name}-{letter}" for letter in "abc"):
            head = f"---\nname: {skill}\ndescription: Sums up notes.\n---\n"
            files[f"skills/{skill}/SKILL.md"] = head + SENTENCE.format(number)
        for path, text in files.items():
            (top / path).parent.mkdir(parents=True, exist_ok=True)
            (top / path).write_text(text)
        installed[f"{name}@town"] = [{"scope": "user", "installPath": str(top), "version": "1.0.0"}]
    records = {"version": 2, "plugins": installed}
    (home / ".claude/plugins/installed_plugins.json").write_text(json.dumps(records))
    settings = {"enabledPlugins": dict.fromkeys(installed, True)}
    (home / ".claude/settings.json").write_text(json.dumps(settings))


def write_long_skill(home: Path, lines: int) -> Path:
    folder = root_of(home) / "long"
    folder.mkdir(parents=True, exist_ok=True)
    # Every tenth line is too long for the pane.
    body = "".join(
        "- " + SENTENCE.format(line).replace("\n", " ") * (2 if line % 10 == 0 else 1) + "\n"
        for line in range(lines)
    )
    head = "---\nname: long\ndescription: Sums up notes. Use for a summary.\n---\n"
    (folder / "SKILL.md").write_text(head + body)
    return folder
