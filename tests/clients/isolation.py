"""A throwaway home and project, and commands run there with no network and a bare environment."""

import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from failure import Failure

TIMEOUT_SECONDS = 180

# The process namespace ends whatever a client leaves running in the background.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


@dataclass(frozen=True)
class Sandbox:
    top: Path
    program_folders: Sequence[Path]

    @property
    def home(self) -> Path:
        return self.top / "home"

    @property
    def project(self) -> Path:
        return self.top / "project"

    @property
    def scratch(self) -> Path:
        return self.top / "tmp"

    def run(self, command: Sequence[str], variables: Mapping[str, str] | None = None) -> str:
        """Standard output of a command that must succeed, run in the project folder."""
        environment = {
            "HOME": str(self.home),
            "TMPDIR": str(self.scratch),
            "PATH": ":".join([*map(str, self.program_folders), "/usr/bin", "/bin"]),
            "LANG": "C.UTF-8",
            **(variables or {}),
        }
        shown = " ".join(command)
        try:
            done = subprocess.run(
                [*UNSHARE, *command],
                cwd=self.project,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=TIMEOUT_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise Failure(f"no end after {TIMEOUT_SECONDS} s: {shown}") from None
        if done.returncode != 0:
            output = (done.stdout + done.stderr)[-2000:]
            raise Failure(f"exit status {done.returncode}: {shown}\n{output}")
        return done.stdout


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")


@contextmanager
def sandbox(program_folders: Sequence[Path]) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="clients-") as top:
        box = Sandbox(Path(top).resolve(), program_folders)
        for folder in (box.home, box.project, box.scratch):
            folder.mkdir()
        # Clients look for skills and settings upward, as far as the repository's root.
        box.run(["git", "init", "--quiet"])
        yield box
