#!/usr/bin/env python3
"""Time skillvet on catalogs of 20 to 100,000 skills, beside skls and sha256sum."""

import argparse
import json
import os
import re
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import catalogs
from catalogs import root_of
from screen import Screen
from timing import leave_the_network, medians, report, run, sha256sum

# A skill's row, or a first run's overview.
ROW = re.compile(r"sk\d{6}-|not reviewed yet")
SELECTED_ROW = re.compile(r"▌. (sk\d{6})")
# What the header says once every skill has been read.
SETTLED = re.compile("● (watching|polling)")
DESCRIPTION = re.compile(rb"^description:.*(\n .*)*", re.MULTILINE)


def spread(title: str, seconds: list[float]) -> None:
    ordered = sorted(taken * 1000 for taken in seconds)
    middle, high = statistics.median(ordered), ordered[len(ordered) * 99 // 100]
    print(
        f"  {title:34} median {middle:5.1f} ms, 99th percentile {high:5.1f},"
        f" worst {ordered[-1]:5.1f} of {len(ordered)}",
        flush=True,
    )


def time_keys(screen: Screen, keys: str, view: Callable[[str], object]) -> list[float]:
    """For each key, the time until `view` of the screen differs."""
    seconds = []
    for key in keys:
        before = view(screen.text())

        def has_changed(text: str, before: object = before) -> bool:
            return view(text) not in (before, [])

        pressed = screen.press(key)
        seconds.append(screen.until(has_changed) - pressed)
        screen.rest(0.03)
    return seconds


@contextmanager
def editing(skills: list[Path]) -> Iterator[Callable[[str], None]]:
    """Gives a way to save the skills with a new description, and puts them back afterwards."""
    originals = {skill / "SKILL.md": (skill / "SKILL.md").read_bytes() for skill in skills}

    def save(words: str) -> None:
        for file, text in originals.items():
            file.write_bytes(DESCRIPTION.sub(f"description: {words}".encode(), text, 1))

    try:
        yield save
    finally:
        for file, text in originals.items():
            file.write_bytes(text)


class Bench:
    def __init__(self, binary: str, skls: str | None, skills: Path, scratch: Path) -> None:
        self.binary, self.skls, self.scratch = binary, skls, scratch
        scratch.mkdir(parents=True, exist_ok=True)
        self.skills = catalogs.real_skills(binary, skills, scratch)

    def home(self, count: int) -> Path:
        """A home with this many skills, which skillvet has never seen."""
        home = self.scratch / str(count)
        catalogs.build(self.skills, count, home)
        shutil.rmtree(home / ".local", ignore_errors=True)
        return home

    def trusting_home(self, count: int) -> Path:
        home = self.home(count)
        run([self.binary, "baseline", "--yes"], home)
        os.sync()
        return home

    def open(self, home: Path) -> Screen:
        """On the catalog, even for a first run."""
        screen = Screen([self.binary], home)
        screen.sees("Catalog")
        screen.press("1")
        return screen

    def first_screen(self) -> None:
        def seconds(program: str, home: Path) -> float:
            with Screen([program], home) as screen:
                return screen.until(ROW.search) - screen.started

        measures: dict[str, Callable[[], float]] = {
            f"skillvet, {count} skills": partial(seconds, self.binary, self.home(count))
            for count in (2000, 20, 10_000, 100_000)
        }
        with_plugins = self.scratch / "plugins"
        catalogs.build(self.skills, 2000, with_plugins)
        catalogs.install_plugins(with_plugins, 200)
        measures["skillvet, 2000 and 200 plugins"] = partial(seconds, self.binary, with_plugins)
        if self.skls:
            measures["skls, 2000 skills"] = partial(seconds, self.skls, self.home(2000))
        report("The first screen with rows", medians(15, measures))

    def keys(self) -> None:
        print("From a key to its frame")
        with self.open(self.home(10_000)) as screen:
            screen.until(SELECTED_ROW.search)
            scanning = []
            while not SETTLED.search(screen.text()):
                scanning += time_keys(screen, "jjk", SELECTED_ROW.findall)
            spread("10,000 skills, being scanned", scanning)
            spread("10,000 skills", time_keys(screen, "j" * 200 + "Gg" * 20, SELECTED_ROW.findall))
            sort_and_tabs = time_keys(screen, "sssss21" * 10, lambda text: text.split("\n")[:4])
            spread("10,000 skills, sorting and tabs", sort_and_tabs)
            screen.press("/")
            screen.rest(0.2)
            typed = time_keys(screen, ("review" + "\x7f" * 6) * 10, lambda text: text)
            spread("10,000 skills, typing a filter", typed)

    def keys_in_a_file(self) -> None:
        home = self.scratch / "long"
        shutil.rmtree(home, ignore_errors=True)
        catalogs.write_long_skill(home, 100_000)
        with self.open(home) as screen:
            screen.sees("Step 1:")
            screen.press("\t")
            steps = partial(re.findall, r"Step \d+.{90}|notes/\d+.{9}|summary")
            spread("100,000 lines, from the start", time_keys(screen, "jjjGg" * 40, steps))
            zooming = []
            for _ in range(10):
                zooming += time_keys(screen, "z", lambda text: text.split("\n")[:4])
                zooming += time_keys(screen, "Gg" * 5, steps)
            spread("100,000 lines, changing width", zooming)

    def save(self) -> None:
        def seconds(count: int) -> float:
            home = self.trusting_home(count)
            taken = []
            with self.open(home) as screen, editing([min(root_of(home).iterdir())]) as save:
                screen.until(SETTLED.search)
                for number in range(30):
                    screen.rest(0.3)
                    saved = time.perf_counter()
                    save(f"Saved {number} times.")
                    taken.append(screen.sees(f"Saved {number} times.") - saved)
            return statistics.median(taken)

        report("From a save to the screen", {f"{n} skills": seconds(n) for n in (20, 10_000)})

    def restart(self) -> None:
        def seconds(home: Path) -> float:
            with self.open(home) as screen:
                return screen.until(SETTLED.search) - screen.started

        def hashing(home: Path) -> float:
            return run(sha256sum(root_of(home)), home).seconds

        for count in (2000, 10_000):
            home = self.trusting_home(count)
            measures: dict[str, Callable[[], float]] = {
                "sha256sum": partial(hashing, home),
                "skillvet": partial(seconds, home),
            }
            report(f"A restart with {count} skills, until all are known", medians(5, measures))

    def check(self, home: Path) -> float:
        return run([self.binary, "check", "--format", "json"], home).seconds

    def one_item(self) -> None:
        home = self.trusting_home(2000)
        skill = min(root_of(home).iterdir())

        def seconds(*arguments: str) -> float:
            return run([self.binary, *arguments], home).seconds

        def deciding(command: str) -> float:
            shown = run([self.binary, "diff", skill.name, "--format", "json"], home).output
            taken = seconds(command, skill.name, "--digest", json.loads(shown)["digest"], "--yes")
            seconds("undo", "--yes")
            return taken

        measures: dict[str, Callable[[], float]] = {
            "list": partial(seconds, "list"),
            "diff": partial(seconds, "diff", skill.name),
            "show": partial(seconds, "show", skill.name),
            "approve": partial(deciding, "approve"),
            "reject": partial(deciding, "reject"),
        }
        with editing([skill]) as save:
            save("Edited.")
            report("One item among 2,000", medians(7, measures))

    def more_skills(self) -> None:
        times = {f"{count} skills": self.check(self.home(count)) for count in (10_000, 100_000)}
        report("A check of ten times the skills", times)

    def longer_file(self) -> None:
        measures: dict[str, Callable[[], float]] = {}
        for lines in (10_000, 100_000):
            home = self.scratch / f"lines-{lines}"
            catalogs.write_long_skill(home, lines)
            measures[f"{lines} lines"] = partial(self.check, home)
        report("A check of ten times the file", medians(5, measures))

    def memory(self) -> None:
        home = self.home(10_000)
        with self.open(home) as screen:
            screen.until(SETTLED.search)
            print("Memory at 10,000 skills")
            print(f"  peak of a first scan {screen.megabytes('VmHWM'):.0f} MB")
        run([self.binary, "baseline", "--yes"], home)
        with self.open(home) as screen, editing(sorted(root_of(home).iterdir())[:20]) as save:
            screen.until(SETTLED.search)
            print(f"  peak of a restart, all trusted {screen.megabytes('VmHWM'):.0f} MB")
            screen.rest(2)
            busy = screen.cpu_seconds()
            screen.rest(10)
            print(f"  {(screen.cpu_seconds() - busy) * 1000:.2f} ms of CPU in 10 idle seconds")
            for edits in range(20, 10_001, 20):
                save(f"Edit number {edits}.")
                screen.sees(f"Edit number {edits}.")
                if edits in (100, 1000, 5000, 10_000):
                    screen.rest(2)
                    print(f"  after {edits} edits {screen.megabytes('VmRSS'):.0f} MB", flush=True)


PARTS = [
    "first_screen",
    "keys",
    "keys_in_a_file",
    "save",
    "restart",
    "one_item",
    "longer_file",
    "memory",
    "more_skills",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("skills", type=Path, help="a folder of real skills")
    parser.add_argument("scratch", type=Path, help="keeps the catalogs; on the same filesystem")
    parser.add_argument("--skls", type=os.path.abspath, help="the skls binary")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    leave_the_network()
    bench = Bench(options.binary, options.skls, options.skills.resolve(), options.scratch.resolve())
    for part in options.only:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
