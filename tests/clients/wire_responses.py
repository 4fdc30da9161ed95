"""Replies in the OpenAI Responses protocol."""

import json

from wire import CLOSING_TEXT, Call, Json, event


def output_item(call: Call | None, number: int) -> Json:
    if call is None:
        content = [{"type": "output_text", "text": CLOSING_TEXT}]
        return {"type": "message", "role": "assistant", "content": content}
    identity = {"call_id": f"call_{number}", "name": call.tool}
    if isinstance(call.arguments, str):
        return {"type": "custom_tool_call", **identity, "input": call.arguments}
    return {"type": "function_call", **identity, "arguments": json.dumps(call.arguments)}


def stream(call: Call | None, number: int) -> list[str]:
    response = {"id": f"resp_{number}"}
    return [
        event({"type": "response.created", "response": response}),
        event({"type": "response.output_item.done", "item": output_item(call, number)}),
        event({"type": "response.completed", "response": response}),
    ]
