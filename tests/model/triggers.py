#!/usr/bin/env python3
"""How often `try` ranks the right skill first: triggers.py BINARY SKILLS REQUESTS.json

REQUESTS.json maps each skill's folder name to a request that it is meant for.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def main(binary: str, skills: str, requests_file: str) -> None:
    requests: dict[str, str] = json.loads(Path(requests_file).read_text())
    ranks = []
    with tempfile.TemporaryDirectory() as home:
        for name, request in requests.items():
            command = [binary, "try", request, skills, "--format", "json"]
            answer = json.loads(subprocess.check_output(command, env={"HOME": home}))
            own = [one["rank"] for one in answer["matches"] if Path(one["path"]).name == name]
            ranks.append(min(own, default=sys.maxsize))
    for best in (1, 3, 10):
        count = sum(rank <= best for rank in ranks)
        print(f"in the first {best}: {count} of {len(ranks)}, {count / len(ranks):.0%}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
