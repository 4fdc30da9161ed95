"""A program in a pseudo-terminal, and the moment at which something shows on its screen."""

import codecs
import fcntl
import os
import re
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from timing import environment

ROWS, COLUMNS = 40, 140
PATIENCE = 1800
# A control sequence, a command to the terminal, or text. An unfinished sequence is none of them.
PIECE = re.compile(r"\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\a\x1b]*(?:\a|\x1b\\)|([^\x1b]+)")
# What a terminal answers when it is asked for its attributes, and for the cursor's position.
ANSWERS = {"c": b"\x1b[?62c", "n": b"\x1b[1;1R"}


class Screen:
    """It knows only cursor positions and text, so that it is far quicker than what it times."""

    def __init__(self, command: list[str], home: Path) -> None:
        self.lines = [" " * COLUMNS] * ROWS
        self.row = self.column = 0
        self.unparsed = ""
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.terminal, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self.started = self.last_output = time.perf_counter()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=environment(home),
            cwd=home,
        )
        os.close(theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)

    def text(self) -> str:
        return "\n".join(self.lines)

    def press(self, keys: str) -> float:
        pressed = time.perf_counter()
        os.write(self.terminal, keys.encode())
        return pressed

    def until(self, holds: Callable[[str], object]) -> float:
        """When the output arrived that made `holds` true of the screen."""
        deadline = time.perf_counter() + PATIENCE
        while not holds(self.text()):
            if not self.read(deadline - time.perf_counter()):
                sys.exit(f"waited in vain on this screen:\n{self.text()}")
        return self.last_output

    def sees(self, words: str) -> float:
        return self.until(lambda text: words in text)

    def rest(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while self.read(deadline - time.perf_counter()):
            pass

    def read(self, timeout: float) -> bool:
        if timeout < 0 or not select.select([self.terminal], [], [], timeout)[0]:
            return False
        self.unparsed += self.decoder.decode(os.read(self.terminal, 1 << 16))
        self.last_output = time.perf_counter()
        position = 0
        while piece := PIECE.match(self.unparsed, position):
            self.draw(piece)
            position = piece.end()
        self.unparsed = self.unparsed[position:]
        return True

    def draw(self, piece: re.Match[str]) -> None:
        arguments, command, text = piece.groups()
        if command == "H":
            self.row, self.column = (int(number) - 1 for number in (arguments or "1;1").split(";"))
        elif command in ANSWERS:
            os.write(self.terminal, ANSWERS[command])
        elif text:
            line, end = self.lines[self.row], self.column + len(text)
            self.lines[self.row] = line[: self.column] + text + line[end:]
            self.column = end

    def megabytes(self, field: str) -> float:
        """`VmRSS` is the memory in use, and `VmHWM` its peak."""
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((one / "schedstat").read_text().split()[0]) for one in threads) / 1e9
