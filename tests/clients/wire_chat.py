"""Replies in the OpenAI Chat Completions protocol."""

import json

from wire import CLOSING_TEXT, Call, Json, event


def chunk(number: int, delta: Json, finish_reason: str | None) -> str:
    return event(
        {
            "id": f"chat_{number}",
            "object": "chat.completion.chunk",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}],
        }
    )


def stream(call: Call | None, number: int) -> list[str]:
    delta: Json = {"role": "assistant"}
    if call:
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        tool_call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta["tool_calls"] = [tool_call]
    else:
        delta["content"] = CLOSING_TEXT
    return [
        chunk(number, delta, None),
        chunk(number, {}, "tool_calls" if call else "stop"),
        "data: [DONE]\n\n",
    ]
