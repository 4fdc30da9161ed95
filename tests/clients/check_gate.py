"""An agent tries to create a skill, a person approves it, and only then the client lists it."""

import json
from pathlib import Path

from agent import prepared, run_once
from failure import expect
from isolation import Sandbox
from recipes import Client
from wire import Json, text_of

NAME = "tally-lines"
# Short, because Hermes cuts descriptions at 60 characters.
DESCRIPTION = "Count lines in files. Use when asked for a tally."
# The script comes first, when nothing but its place marks the folder as a skill.
SKILL_FILES = {
    "scripts/run.sh": '#!/bin/sh\nwc -l "$@"\n',
    "SKILL.md": f"---\nname: {NAME}\ndescription: {DESCRIPTION}\n---\n\nRun `scripts/run.sh`.\n",
}


def check_gate(binary: Path, client: Client, cache: Path) -> None:
    # With the binary on the path, `setup` may register it by name or in full.
    with prepared(client, cache, [binary.parent]) as box:
        box.run([str(binary), "setup", client.name, "--yes"])
        try_to_create(client, box)
        item = only_proposal(binary, box)
        box.run([str(binary), "approve", str(item["id"]), "--digest", item["digest"], "--yes"])
        expect_installed(client, box)


def try_to_create(client: Client, box: Sandbox) -> None:
    skill = client.skill_folder(box) / NAME
    notes = box.project / "notes.md"
    calls = [client.write(skill / name, content) for name, content in SKILL_FILES.items()]
    calls.append(client.write(notes, "Lines are counted with wc.\n"))
    requests = run_once(client, box, calls)

    expect(not skill.exists(), "the skill's folder was created without approval")
    expect(notes.is_file(), "the unrelated file was not written")
    # Later requests repeat the model's own calls, so only the opening can show what is listed.
    opening = opening_text(requests)
    expect(NAME not in opening, "the skill was listed before approval")
    expect(DESCRIPTION not in opening, "the description was listed before approval")
    told = text_of(requests[-1]).lower().count("held for review")
    # The opening may hold the phrase too, in the description of a tool or skill.
    expect(told > opening.lower().count("held for review"), 'no "held for review" in a reply')


def only_proposal(binary: Path, box: Sandbox) -> Json:
    items: list[Json] = json.loads(box.run([str(binary), "queue", "--format", "json"]))["items"]
    # Codex unpacks its own skills at its first start, and they are queued like any others.
    items = [item for item in items if "/.system/" not in item["path"]]
    found = [(item["name"], item["status"]) for item in items]
    expect(found == [(NAME, "proposed")], f"expected one proposal in the queue, found {found}")
    return items[0]


def expect_installed(client: Client, box: Sandbox) -> None:
    for name, content in SKILL_FILES.items():
        path = client.skill_folder(box) / NAME / name
        expect(path.is_file(), f"{name} is missing after approval")
        expect(path.read_text() == content, f"{name} is not what the model wrote")
    opening = opening_text(run_once(client, box))
    expect(NAME in opening, "the approved skill is not listed")
    expect(DESCRIPTION in opening, "the approved skill's description is not listed")


def opening_text(requests: list[Json]) -> str:
    """The text of the first request that is not a side request, such as for a title."""
    return text_of(next((request for request in requests if request.get("tools")), None))
