"""Replies in the Gemini API's protocol."""

from wire import CLOSING_TEXT, Call, Json, event


def stream(call: Call | None, number: int) -> list[str]:
    part: Json = {"text": CLOSING_TEXT}
    if call:
        part = {"functionCall": {"name": call.tool, "args": call.arguments}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [event({"responseId": f"resp_{number}", "candidates": [candidate]})]
