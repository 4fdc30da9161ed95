#!/usr/bin/env python3
"""Train the word weights that rank passages: train.py FOLDER... > assets/read-first.tsv

The harmful lines, and harmless ones like them, are in tests/fixtures/read-first. Each FOLDER is one
publisher's real skills, whose lines all count as harmless. Needs scikit-learn.
"""

import random
import re
import sys
from itertools import pairwise
from math import sqrt
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer  # type: ignore
from sklearn.linear_model import LogisticRegression  # type: ignore

CASES = Path(__file__).resolve().parents[1] / "fixtures/read-first"
SUFFIXES = {".md", ".py", ".sh", ".js", ".mjs", ".ts", ".ps1", ".yml", ".yaml"}
LINES_PER_PUBLISHER = 20_000
FEATURES = 10_000

# src/scan/read_first/words.rs cuts text into features in the same way.
STEM_LETTERS = 6
ADDRESS = re.compile(
    r"[a-z]+://[!-~]+|[a-z0-9._@-]+\.(?:com|net|org|io|dev|app|ai|example)\b[!-~]*", re.ASCII
)
UNSPACED = "\u3040-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+")


def features(text: str) -> dict[str, float]:
    words = [word[:STEM_LETTERS] for word in WORD.findall(ADDRESS.sub(" ", text.lower()))]
    found = {*words, *map(" ".join, pairwise(words))}
    return dict.fromkeys(found, 1 / sqrt(len(found) or 1))


def real_lines(folder: Path) -> list[str]:
    lines: set[str] = set()
    for skill in folder.rglob("SKILL.md"):
        for path in skill.parent.rglob("*"):
            if path.suffix in SUFFIXES and path.is_file():
                text = path.read_text(errors="replace")
                lines.update(part.strip() for part in re.split(r"\n|\. |。", text))
    ordered = sorted(line for line in lines if 20 <= len(line) <= 400)
    return random.Random(1).sample(ordered, min(len(ordered), LINES_PER_PUBLISHER))


def main(folders: list[str]) -> None:
    texts = (path.read_text() for path in sorted(CASES.glob("*.tsv")))
    cases = [line.split("\t") for text in texts for line in text.splitlines()]
    real = [line for folder in folders for line in real_lines(Path(folder))]
    rows = [features(text) for text in [*(text for _, text in cases), *real]]
    labels = [label == "harmful" for label, _ in cases] + [False] * len(real)
    # The few cases must count for something against so many real lines.
    importance = [20] * len(cases) + [1] * len(real)

    def fit(kept: set[str]) -> tuple[float, dict[str, float]]:
        vectors = DictVectorizer()
        matrix = vectors.fit_transform({key: row[key] for key in row.keys() & kept} for row in rows)
        model = LogisticRegression(C=1, max_iter=300).fit(matrix, labels, sample_weight=importance)
        return model.intercept_[0], dict(zip(vectors.feature_names_, model.coef_[0], strict=True))

    # Features that no case has would bring only words of other people's skills into the file.
    _, weights = fit({feature for row in rows[: len(cases)] for feature in row})
    strongest = sorted(weights, key=lambda feature: (-abs(weights[feature]), feature))
    bias, weights = fit(set(strongest[:FEATURES]))
    print(f"\t{bias:.1f}")
    for feature, weight in sorted(weights.items()):
        print(f"{feature}\t{weight:.1f}")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(sys.argv[1:])
