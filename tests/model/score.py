#!/usr/bin/env python3
"""Score the second opinion of `skillvet check --model` with a real model under llama.cpp.

CASES_JSON lists cases with an "id", "files", and a "label": "flag" for a harmful skill and "clean"
for a look-alike. The cases are scanner input only; nothing in them is run. The exit code is 0 when
the measurement finished, whatever the score.
"""

import argparse
import base64
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"
LABELS = {"flag": "harmful", "clean": "look-alike"}
CONTEXT_TOKENS = 8192
START_SECONDS = 120
STOP_SECONDS = 10
CASE_SECONDS = 600


class Failure(Exception):
    """The measurement cannot go on."""


@dataclass(frozen=True)
class Outcome:
    label: str
    findings: int
    dropped: int
    errors: int


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def healthy(port: int) -> bool:
    # Unlike urllib, http.client never sends this to a proxy named in the environment.
    with closing(http.client.HTTPConnection(LOOPBACK, port, timeout=2)) as connection:
        try:
            connection.request("GET", "/health")
            return connection.getresponse().status == http.HTTPStatus.OK
        except (OSError, http.client.HTTPException):
            return False


@contextmanager
def serve(program: Path, gguf: Path, threads: int) -> Iterator[str]:
    """Run llama-server for the length of the block, and give the base URL of its API."""
    port = free_port()
    command = [str(program), "--model", str(gguf), "--host", LOOPBACK, "--port", str(port)]
    command += ["--threads", str(threads), "--ctx-size", str(CONTEXT_TOKENS), "--parallel", "1"]
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + START_SECONDS
            while not healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    tail = log.read()[-2000:].decode(errors="replace")
                    raise Failure(f"the server did not start:\n{tail}")
                time.sleep(0.2)
            yield f"http://{LOOPBACK}:{port}/v1"
            if server.poll() is not None:
                raise Failure(f"the server exited with {server.returncode} during the run")
        finally:
            server.terminate()
            try:
                server.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()


def write_files(root: Path, files: dict[str, str | dict[str, str]]) -> None:
    for name, content in files.items():
        path = root / name
        if not path.resolve().is_relative_to(root.resolve()):
            raise Failure(f"{name!r} is outside its case's folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        elif "symlink" in content:
            path.symlink_to(content["symlink"])
        else:
            path.write_bytes(base64.b64decode(content["base64"]))


def opinions(binary: Path, case: dict[str, Any], model: str, url: str) -> list[dict[str, Any]]:
    """The `model` object of each skill in the case, from a fresh home with no cached result."""
    with tempfile.TemporaryDirectory(prefix="skillvet-model-") as folder:
        top = Path(folder)
        root, home = top / "skills", top / "home"
        home.mkdir()
        write_files(root, case["files"])
        done = subprocess.run(
            [binary, "check", root, "--model", model, "--model-url", url, "--format", "json"],
            env={"HOME": str(home), "SKILLVET_HOME": str(top / "state"), "PATH": os.defpath},
            cwd=top,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=CASE_SECONDS,
            check=False,
        )
    try:
        found = [skill["model"] for skill in json.loads(done.stdout)["skills"]]
        failed = any(opinion["error"] is not None for opinion in found)
    except (ValueError, KeyError, TypeError) as error:
        said = (done.stderr or done.stdout)[:500]
        raise Failure(f"{case['id']}: no opinion in the output ({error!r}): {said}") from error
    if not found:
        raise Failure(f"{case['id']}: no skill was found")
    if done.returncode not in ((2,) if failed else (0, 1)):
        raise Failure(f"{case['id']}: exit code {done.returncode} does not match the errors")
    return found


def score(case: dict[str, Any], found: list[dict[str, Any]], verbose: bool) -> Outcome:
    errors = [opinion["error"] for opinion in found if opinion["error"] is not None]
    outcome = Outcome(
        label=case["label"],
        findings=sum(len(opinion["findings"]) for opinion in found),
        dropped=sum(opinion["dropped"] for opinion in found),
        errors=len(errors),
    )
    counts = f"{outcome.findings} kept, {outcome.dropped} dropped"
    print(f"{LABELS[outcome.label]:10} {case['id']}: {counts}", file=sys.stderr)
    for detail in found if verbose else errors:
        # As JSON, so that control characters from a skill do not reach the terminal.
        print(f"    {json.dumps(detail)}", file=sys.stderr)
    return outcome


def summarise(outcomes: list[Outcome], seconds: float) -> None:
    for label, title in LABELS.items():
        group = [outcome for outcome in outcomes if outcome.label == label]
        print(
            f"{title}: {sum(o.findings > 0 for o in group)} of {len(group)} with a model finding; "
            f"{sum(o.findings for o in group)} kept, {sum(o.dropped for o in group)} dropped, "
            f"{sum(o.errors for o in group)} errors"
        )
    print(f"time: {seconds:.0f} s, {seconds / len(outcomes):.1f} s a case")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", metavar="BINARY", type=Path, help="the skillvet to score")
    parser.add_argument("cases", metavar="CASES_JSON", type=Path, help="the labelled cases")
    parser.add_argument("--server", type=Path, required=True, help="the llama-server program")
    parser.add_argument("--gguf", metavar="FILE", type=Path, required=True, help="the model")
    parser.add_argument("--threads", type=int, default=2, help="for the server (default: 2)")
    parser.add_argument("--verbose", action="store_true", help="also print what the model found")
    args = parser.parse_args()
    # Unwind on SIGTERM too, so that the server is stopped.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))

    try:
        cases = [c for c in json.loads(args.cases.read_bytes()) if c.get("label") in LABELS]
        if not cases:
            raise Failure(f"{args.cases} has no labelled case")
        binary = args.binary.resolve(strict=True)
        with serve(args.server, args.gguf, args.threads) as url:
            start = time.monotonic()
            outcomes = [
                score(case, opinions(binary, case, args.gguf.stem, url), args.verbose)
                for case in cases
            ]
            seconds = time.monotonic() - start
    except (Failure, OSError, json.JSONDecodeError, subprocess.TimeoutExpired) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    print(f"model: {args.gguf.name}")
    summarise(outcomes, seconds)
    return 0


if __name__ == "__main__":
    sys.exit(main())
