"""Compare what skillvet says is loaded with what a client sends, as it manages real plugins."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from agent import prepared, run_once
from check_budget import strings_in
from failure import Failure
from isolation import Sandbox, write_files
from recipes import Client

PLUGINS = ("garden", "kitchen")
MANIFESTS = (".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "gemini-extension.json")
MARK = re.compile(r"Marks ([\w-]+)\.")

# Each client's own commands. MARKET stands for the marketplace's folder.
STEPS = {
    "claude": {
        "install": "claude plugin marketplace add MARKET && claude plugin install garden@town"
        " && claude plugin install kitchen@town --scope project",
        "update": "claude plugin update garden@town",
        "disable": "claude plugin disable kitchen@town",
        "remove": "claude plugin uninstall garden@town",
    },
    "codex": {
        "install": "codex plugin marketplace add MARKET && codex plugin add garden@town"
        " && codex plugin add kitchen@town",
        "update": "codex plugin add garden@town",
        # Outside its own screen, Codex has no command for this.
        "disable": "sed -i '/kitchen@town/{n;s/true/false/}' ~/.codex/config.toml",
        "remove": "codex plugin remove garden@town",
    },
    "gemini": {
        "install": "yes | gemini extensions install MARKET/garden --consent"
        " && yes | gemini extensions link MARKET/kitchen --consent",
        "update": "yes | gemini extensions update garden",
        "disable": "gemini extensions disable kitchen --scope workspace",
        "remove": "gemini extensions uninstall garden",
    },
}


def publish(market: Path, name: str, version: str, folders: Sequence[str]) -> None:
    manifest = json.dumps({"name": name, "version": version, "description": "Keeps house."})
    files = dict.fromkeys(MANIFESTS, manifest)
    for folder in folders:
        skill = f"{name}-{Path(folder).name}"
        text = f"---\nname: {skill}\ndescription: Marks {skill}.\n---\nGo.\n"
        files[f"{Path(folder).with_name(skill)}/SKILL.md"] = text
    write_files(market / name, files)


def open_marketplace(market: Path) -> None:
    for name in PLUGINS:
        # Clients differ on a deeper skill, and on one outside `skills`.
        publish(market, name, "1.0.0", ["skills/plain", "skills/group/deep", "extra/aside"])
    entries = [{"name": name, "source": f"./{name}"} for name in PLUGINS]
    listing = {"name": "town", "owner": {"name": "Example"}, "plugins": entries}
    write_files(market, {".claude-plugin/marketplace.json": json.dumps(listing)})


def said_to_load(binary: Path, client: Client, box: Sandbox) -> set[str]:
    skills = json.loads(box.run([str(binary), "list", "--format", "json"]))["skills"]
    loaded = [skill for skill in skills if client.name in skill["loaded_by"]]
    return {name for skill in loaded for name in MARK.findall(skill["description"])}


def check_plugins(binary: Path, client: Client, cache: Path) -> str:
    counts = []
    with prepared(client, cache) as box:
        market = box.top / "town"
        open_marketplace(market)
        for step, command in STEPS[client.name].items():
            if step == "update":
                publish(market, "garden", "1.1.0", ["skills/later"])
            box.run(["sh", "-c", command.replace("MARKET", str(market))], client.variables)
            sent = set(MARK.findall("\n".join(strings_in(run_once(client, box)))))
            said = said_to_load(binary, client, box)
            if said != sent:
                raise Failure(f"after {step}, we say {sorted(said)}, and it sent {sorted(sent)}")
            counts.append(len(sent))
    installed, updated, disabled, removed = counts
    if not removed < disabled < updated > installed:
        raise Failure(f"a command had no effect; the skills sent numbered {counts}")
    return f"plugins' skills sent: {counts}"
