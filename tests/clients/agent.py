"""Run a real client against the scripted model. Other scripts can start from `requests_for`."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from failure import Failure
from isolation import Sandbox, sandbox, write_files
from packages import DEFAULT_CACHE, install
from recipes import Client
from wire import Call, Json

WITH_MODEL = Path(__file__).resolve().with_name("with_model.py")


@contextmanager
def prepared(client: Client, cache: Path, more_programs: Sequence[Path] = ()) -> Iterator[Sandbox]:
    """A sandbox in which the client is installed and configured for the scripted model."""
    installed = [install(package, cache.resolve()) for package in client.packages]
    with sandbox([*installed, *more_programs]) as box:
        write_files(box.home, client.home_files)
        yield box


def run_once(client: Client, box: Sandbox, calls: Sequence[Call] = ()) -> list[Json]:
    """The bodies of the requests that the client sent while the model made these calls."""
    calls_file = box.top / "calls.json"
    requests_file = box.top / "requests.json"
    calls_file.write_text(json.dumps([asdict(call) for call in calls]))
    with_model = [sys.executable, "-B", str(WITH_MODEL), str(calls_file), str(requests_file)]
    output = box.run([*with_model, *client.command], client.variables)
    requests: list[Json] = json.loads(requests_file.read_text())
    if not requests:
        raise Failure(f"the client never called the model:\n{output[-2000:]}")
    return requests


def requests_for(
    client: Client, skill_files: Mapping[str, str], cache: Path = DEFAULT_CACHE
) -> list[Json]:
    """What a fresh client sends, given files such as {"tally/SKILL.md": text} in its skill root."""
    with prepared(client, cache) as box:
        write_files(client.skill_folder(box), skill_files)
        return run_once(client, box)
