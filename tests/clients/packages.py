"""Pinned packages, installed into a cache folder by the registries' own clients."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from failure import Failure

DEFAULT_CACHE = Path(__file__).resolve().parents[2] / "target" / "clients"


@dataclass(frozen=True)
class Package:
    registry: Literal["npm", "pypi"]
    name: str
    version: str

    def folder(self, cache: Path) -> Path:
        """Named by version too, so that a new pin never finds an old installation."""
        plain_name = "".join(letter if letter.isalnum() else "-" for letter in self.name)
        return cache / f"{plain_name.strip('-')}-{self.version}"


# Some clients need a newer Node than distributions have.
NODE = Package("npm", "node", "22.23.3")
BUN = Package("npm", "bun", "1.3.14")


def install(package: Package, cache: Path) -> Path:
    """The folder with the package's programs, installed unless the cache has them."""
    folder = package.folder(cache)
    finished = folder / ".installed"
    if not finished.exists():
        print(f"installing {package.name} {package.version}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for command in install_commands(package, folder):
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                raise Failure(f"cannot install {package.name}:\n{done.stderr[-2000:]}")
        finished.touch()
    return folder / ("node_modules/.bin" if package.registry == "npm" else "bin")


def install_commands(package: Package, folder: Path) -> list[list[str]]:
    if package.registry == "pypi":
        return [
            [sys.executable, "-m", "venv", str(folder)],
            [str(folder / "bin" / "pip"), "install", f"{package.name}=={package.version}"],
        ]
    npm = ["npm", "--prefix", str(folder), "--no-audit", "--no-fund", "--no-package-lock"]
    return [
        [*npm, "install", "--ignore-scripts", f"{package.name}@{package.version}"],
        # Only the pinned package may run its install script, which links its native program.
        [*npm, "rebuild", package.name],
    ]
