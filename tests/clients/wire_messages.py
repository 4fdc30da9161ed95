"""Replies in the Anthropic Messages protocol."""

import json

from wire import CLOSING_TEXT, Call, Json, event


def stream(call: Call | None, number: int) -> list[str]:
    block: Json
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": CLOSING_TEXT}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
        "usage": usage,
    }
    ending = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        event({"type": "message_start", "message": message}),
        event({"type": "content_block_start", "index": 0, "content_block": block}),
        event({"type": "content_block_delta", "index": 0, "delta": delta}),
        event({"type": "content_block_stop", "index": 0}),
        event({"type": "message_delta", "delta": ending, "usage": usage}),
        event({"type": "message_stop"}),
    ]
