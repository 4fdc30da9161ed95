"""The official MCP client proposes a skill, a person rejects it, and the client reads why."""

import json
from pathlib import Path

from failure import expect
from isolation import Sandbox, sandbox
from packages import NODE, Package, install
from wire import Json, text_of

SDK = Package("npm", "@modelcontextprotocol/sdk", "1.32.3")
MCP_CALL = Path(__file__).resolve().with_name("mcp_call.cjs")

SKILL = """\
---
name: tally
description: Count lines in files. Use when asked for a tally.
---

Run `wc -l` on the files.
"""


def check_mcp(binary: Path, cache: Path) -> None:
    modules = install(SDK, cache).parent
    with sandbox([install(NODE, cache)]) as box:
        root = box.project / ".claude" / "skills"
        proposal = {
            "name": "tally",
            "files": {"SKILL.md": SKILL},
            "into": str(root),
            "reason": "Lines are counted often.",
        }
        result = call_tool(binary, box, modules, "propose_skill", proposal)
        expect("id" in result.get("structuredContent", {}), f"no id in {result}")
        expect(not (root / "tally").exists(), "the skill's folder was created without approval")

        identifier = result["structuredContent"]["id"]
        box.run([str(binary), "reject", str(identifier), "--reason", "needs-work", "--yes"])

        outcome = call_tool(binary, box, modules, "proposal_outcome", {"id": identifier})
        for word in ("rejected", "needs-work"):
            expect(word in text_of(outcome), f'no "{word}" in {outcome}')


def call_tool(binary: Path, box: Sandbox, modules: Path, tool: str, arguments: Json) -> Json:
    command = ["node", str(MCP_CALL), str(binary), tool, json.dumps(arguments)]
    answer = json.loads(box.run(command, {"NODE_PATH": str(modules)}))
    result: Json = answer["result"]
    expect(tool in answer["tools"], f"{tool} is not among {answer['tools']}")
    expect(not result.get("isError"), f"{tool} failed: {result}")
    return result
