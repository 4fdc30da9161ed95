"""Run a command beside the scripted model: with_model.py CALLS REQUESTS COMMAND...

Starts inside a new network namespace, since the model must share the client's loopback. Reads the
model's calls from the JSON file CALLS and writes what it was sent to the JSON file REQUESTS.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from model import ScriptedModel
from wire import Call

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def raise_loopback() -> None:
    """Do what `ip link set lo up` does, without needing iproute2."""
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def main(calls_file: str, requests_file: str, *command: str) -> int:
    raise_loopback()
    calls = [Call(**call) for call in json.loads(Path(calls_file).read_text())]
    with ScriptedModel(calls) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        status = subprocess.run(command, check=False).returncode
        model.shutdown()
    Path(requests_file).write_text(json.dumps(model.requests))
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
