"""What the scripted model and its wire protocols have in common."""

import json
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

CLOSING_TEXT = "Done."


@dataclass(frozen=True)
class Call:
    """One tool call by the model. Free-form tools, such as Codex's patch tool, take plain text."""

    tool: str
    arguments: Json | str


def event(data: Json) -> str:
    """A server-sent event, named after its type if it has one."""
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def text_of(value: object) -> str:
    """Every string in a request, so that a search need not know the protocol or its escapes."""
    if isinstance(value, dict):
        return text_of(list(value.values()))
    if isinstance(value, list):
        return "\n".join(text_of(item) for item in value)
    return value if isinstance(value, str) else ""
