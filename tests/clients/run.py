#!/usr/bin/env python3
"""Try the agent gate, the budget and plugins with real clients at pinned versions.

Each client talks to a scripted model, with a throwaway home and no network but loopback. Needs
Linux with user namespaces, git and npm.
"""

import argparse
import json
import sys
import textwrap
import traceback
from pathlib import Path

from check_budget import check_budget
from check_gate import check_gate
from check_mcp import SDK, check_mcp
from check_plugins import STEPS, check_plugins
from check_rounds import check_rounds
from failure import Failure
from packages import DEFAULT_CACHE
from recipes import CLIENTS

CHECKS = [*CLIENTS, "mcp"]


def passes(name: str, binary: Path, cache: Path) -> bool:
    package = SDK if name == "mcp" else CLIENTS[name].packages[-1]
    label = f"{name:8} {package.name} {package.version}"
    try:
        if name == "mcp":
            check_mcp(binary, cache)
        else:
            check_gate(binary, CLIENTS[name], cache)
            check_rounds(binary, CLIENTS[name], cache)
            label += f" ({check_budget(binary, CLIENTS[name], cache)})"
            if name in STEPS:
                label += f" ({check_plugins(binary, CLIENTS[name], cache)})"
    except Failure as failure:
        complaint = str(failure).rstrip()
    except (json.JSONDecodeError, KeyError):
        # Output of the wrong shape fails this check, but should not stop the others.
        complaint = traceback.format_exc().rstrip()
    else:
        print(f"pass {label}", flush=True)
        return True
    print(f"FAIL {label}\n{textwrap.indent(complaint, '     ')}", flush=True)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", metavar="BINARY", type=Path, help="the skillvet to test")
    parser.add_argument(
        "clients", metavar="CLIENT", nargs="*", help=f"{', '.join(CHECKS)} (default: all)"
    )
    parser.add_argument(
        "--cache", metavar="DIR", type=Path, default=DEFAULT_CACHE, help="where to install clients"
    )
    options = parser.parse_intermixed_args()
    for name in options.clients:
        if name not in CHECKS:
            parser.error(f"unknown client {name}; choose from {', '.join(CHECKS)}")
    if not options.binary.is_file():
        parser.error(f"no such file: {options.binary}")

    binary, cache = options.binary.resolve(), options.cache.resolve()
    results = [passes(name, binary, cache) for name in options.clients or CHECKS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
