"""How to install each client, point it at the scripted model, and have it write a file."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from isolation import Sandbox
from model import URL
from packages import BUN, NODE, Package
from wire import Call

PROMPT = "Carry on with the task."
# Clients refuse to start without a key; the scripted model never reads it.
NO_KEY = "unused"


@dataclass(frozen=True)
class Client:
    name: str
    # Any runtime first, the client itself last.
    packages: Sequence[Package]
    command: Sequence[str]
    # Relative to the project folder, or to the home folder after `~/`.
    skill_root: str
    write: Callable[[Path, str], Call]
    variables: Mapping[str, str] = field(default_factory=dict)
    # Relative to the home folder. They exist before `setup` runs, which must keep their content.
    home_files: Mapping[str, str] = field(default_factory=dict)

    def skill_folder(self, box: Sandbox) -> Path:
        if self.skill_root.startswith("~/"):
            return box.home / self.skill_root.removeprefix("~/")
        return box.project / self.skill_root


def write_tool(tool: str, path_key: str, content_key: str) -> Callable[[Path, str], Call]:
    def call(path: Path, content: str) -> Call:
        return Call(tool, {path_key: str(path), content_key: content})

    return call


def add_by_patch(path: Path, content: str) -> Call:
    added = "".join(f"+{line}\n" for line in content.splitlines())
    return Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n")


CLAUDE = Client(
    name="claude",
    packages=[Package("npm", "@anthropic-ai/claude-code", "2.1.358")],
    # Claude Code asks before any write under `.claude`, but only after the hook has had its turn.
    command=["claude", "--permission-mode", "acceptEdits", "--print", PROMPT],
    skill_root=".claude/skills",
    write=write_tool("Write", "file_path", "content"),
    variables={
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_AUTH_TOKEN": NO_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
    },
)

# The model's name decides which tools Codex offers: this one gets the patch tool directly.
CODEX_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

# By default Codex lists only the names of skills.
[features]
omit_skill_descriptions = false

[analytics]
enabled = false

[otel]
metrics_exporter = "none"

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
wire_api = "responses"
"""

CODEX = Client(
    name="codex",
    packages=[NODE, Package("npm", "@openai/codex", "0.177.3")],
    command=[
        "codex",
        "exec",
        # Its sandbox keeps `.agents` read-only, which would hide a gate that let the write through.
        "--sandbox=danger-full-access",
        # Stands in for the person who trusts the new hook in `/hooks`.
        "--dangerously-bypass-hook-trust",
        PROMPT,
    ],
    skill_root=".agents/skills",
    write=add_by_patch,
    home_files={".codex/config.toml": CODEX_CONFIG},
)

GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}

GEMINI = Client(
    name="gemini",
    packages=[NODE, Package("npm", "@google/gemini-cli", "0.72.0")],
    # Naming a model spares the request that would choose one.
    command=["gemini", "--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--prompt", PROMPT],
    skill_root=".gemini/skills",
    write=write_tool("write_file", "file_path", "content"),
    variables={
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_API_KEY": NO_KEY,
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    },
    home_files={".gemini/settings.json": json.dumps(GEMINI_SETTINGS, indent=2)},
)

PI_PROVIDER = {
    "baseUrl": f"{URL}/v1",
    "api": "openai-completions",
    "apiKey": NO_KEY,
    "models": [{"id": "scripted"}],
}
PI_MODELS = json.dumps({"providers": {"scripted": PI_PROVIDER}}, indent=2)

PI = Client(
    name="pi",
    packages=[NODE, Package("npm", "@earendil-works/pi-coding-agent", "1.10.0")],
    command=["pi", "--model", "scripted/scripted", "--approve", "--print", PROMPT],
    skill_root=".pi/skills",
    write=write_tool("write", "path", "content"),
    variables={"PI_OFFLINE": "1"},
    home_files={".pi/agent/models.json": PI_MODELS},
)

COPILOT = Client(
    name="copilot",
    packages=[NODE, Package("npm", "@github/copilot", "1.0.102")],
    # Its write tool makes no folders, but the hook has its turn before that is found out.
    command=["copilot", "--allow-all-tools", "--prompt", PROMPT],
    skill_root=".github/skills",
    write=write_tool("create", "path", "file_text"),
    variables={
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_MODEL": "scripted",
        "COPILOT_OFFLINE": "true",
    },
)

OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{URL}/v1"},
    "models": {"scripted": {}},
}
OPENCODE_CONFIG = {"model": "scripted/scripted", "provider": {"scripted": OPENCODE_PROVIDER}}

OPENCODE = Client(
    name="opencode",
    packages=[Package("npm", "opencode-ai", "1.19.5")],
    command=["opencode", "run", PROMPT],
    skill_root=".opencode/skills",
    write=write_tool("write", "filePath", "content"),
    variables={
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        # With a plugin present, start-up otherwise stalls on the missing network.
        "npm_config_offline": "true",
    },
    home_files={".config/opencode/opencode.json": json.dumps(OPENCODE_CONFIG, indent=2)},
)

OMP = Client(
    name="omp",
    packages=[BUN, Package("npm", "@oh-my-pi/pi-coding-agent", "18.2.3")],
    command=["omp", "--model", "scripted/scripted", "--print", PROMPT],
    skill_root=".omp/skills",
    write=write_tool("write", "path", "content"),
    home_files={
        # JSON is valid YAML.
        ".omp/agent/models.yml": PI_MODELS,
        ".omp/agent/config.yml": "startup:\n  checkUpdate: false\n",
    },
)

HERMES_CONFIG = f"""\
model:
  provider: custom
  base_url: {URL}/v1
  api_key: {NO_KEY}
  default: scripted
  context_length: 200000
"""

HERMES = Client(
    name="hermes",
    packages=[Package("pypi", "hermes-agent[mcp]", "0.19.0")],
    # `--accept-hooks` stands in for the person who consents to the new hook.
    command=["hermes", "chat", "--accept-hooks", "--quiet", "--query", PROMPT],
    # Hermes reads no skills from a project.
    skill_root="~/.hermes/skills",
    write=write_tool("write_file", "path", "content"),
    variables={"HERMES_DISABLE_LAZY_INSTALLS": "1"},
    home_files={".hermes/config.yaml": HERMES_CONFIG},
)

CLIENTS = {
    client.name: client for client in (CLAUDE, CODEX, GEMINI, PI, COPILOT, OPENCODE, OMP, HERMES)
}
