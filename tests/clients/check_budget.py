"""Compare `skillvet budget` with the skill listing that a real client sends to its model."""

import json
import re
from pathlib import Path
from typing import Any

from agent import prepared, run_once
from failure import Failure
from isolation import Sandbox, write_files
from recipes import Client

TOLERANCE = 0.05
# Few enough that no client reaches its limit and starts to drop descriptions.
SKILL_COUNT = 8
TAGGED_LISTING = re.compile(r"<available_skills>\n.*?</available_skills>", re.DOTALL)


def skill_files(numbers: range) -> dict[str, str]:
    files = {}
    for number in numbers:
        name = f"tally-{'x' * number}"
        description = f"Tallies R&D sheet {number}." + " Use when a total is due." * number
        text = f"---\nname: {name}\ndescription: {description}\n---\nAdd up the rows.\n"
        files[f"{name}/SKILL.md"] = text
    return files


def strings_in(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for part in value for text in strings_in(part)]
    return [value] if isinstance(value, str) else []


def prompt_with_skills(client: Client, box: Sandbox) -> str:
    """Clients also ask for titles and the like, with no listing; the longest request has it."""
    return max(("".join(strings_in(body)) for body in run_once(client, box)), key=len)


def estimate(binary: Path, client: Client, box: Sandbox) -> dict[str, int]:
    command = [str(binary), "budget", "--client", client.name, "--format", "json"]
    budget: dict[str, int] = json.loads(box.run(command))["clients"][0]
    return budget


def check_budget(binary: Path, client: Client, cache: Path) -> str:
    """The whole listing where tags mark it; otherwise, how the prompt grows with more skills."""
    with prepared(client, cache) as box:
        write_files(client.skill_folder(box), skill_files(range(1, 2)))
        prompt_before = prompt_with_skills(client, box)
        before = estimate(binary, client, box)
        write_files(client.skill_folder(box), skill_files(range(2, SKILL_COUNT + 1)))
        prompt = prompt_with_skills(client, box)
        after = estimate(binary, client, box)

    if listing := TAGGED_LISTING.search(prompt):
        what, estimated, sent = "listing", after["chars"] + after["fixed_chars"], len(listing[0])
    else:
        what, estimated = "growth", after["chars"] - before["chars"]
        sent = len(prompt) - len(prompt_before)
    result = f"{what}: {estimated} characters estimated, {sent} sent"
    if abs(estimated - sent) > TOLERANCE * sent:
        raise Failure(f"the budget is more than {TOLERANCE:.0%} off; {result}")
    return result
