"""A skill is proposed, sent back with two comments, proposed again and approved."""

from pathlib import Path

from agent import prepared, run_once
from check_gate import NAME, SKILL_FILES, only_proposal
from failure import expect
from recipes import Client
from wire import text_of

COMMENTS = {
    "SKILL.md:6": "Say which files to count.",
    "scripts/run.sh:2": "Count words as well as lines.",
}


def check_rounds(binary: Path, client: Client, cache: Path) -> None:
    with prepared(client, cache, [binary.parent]) as box:
        skill = client.skill_folder(box) / NAME
        box.run([str(binary), "setup", client.name, "--yes"])
        run_once(client, box, [client.write(skill / name, SKILL_FILES[name]) for name in SKILL_FILES])

        comments = [f"--comment={place}:{text}" for place, text in COMMENTS.items()]
        box.run([str(binary), "revise", NAME, *comments, "--yes"])
        revised = SKILL_FILES["SKILL.md"].replace("run.sh`.", "run.sh` on the named files.")
        requests = run_once(client, box, [client.write(skill / "SKILL.md", revised)])
        for place, text in COMMENTS.items():
            expect(text not in text_of(requests[0]), f"the comment at {place} came too early")
            expect(text in text_of(requests[-1]), f"the model never got the comment at {place}")

        item = only_proposal(binary, box)
        expect(item["round"] == 2, f"expected round 2, found {item['round']}")
        box.run([str(binary), "approve", item["id"], "--digest", item["digest"], "--yes"])
        expect((skill / "SKILL.md").read_text() == revised, "the second round is not installed")
        expect((skill / "scripts/run.sh").is_file(), "the first round's script was lost")
