"""The language model, when one is set."""

from collections.abc import Sequence
from json import JSONDecodeError
from typing import TYPE_CHECKING, Any

from storage.errors import Failure
from storage.process import per_process
from storage.settings import settings

if TYPE_CHECKING:
    from openai import OpenAI
    from openai.types.chat import ChatCompletionMessage

CUT_OFF = "MODEL_OUTPUT_CUT_OFF"


def configured() -> bool:
    return settings().llm_model is not None


@per_process
def _client() -> "OpenAI":
    from storage.models.endpoint import connect  # The SDK takes most of a second to import.

    return connect(settings().llm_url, settings().llm_key, settings().llm_timeout_seconds)


def chat(messages: list[Any], **options: Any) -> "ChatCompletionMessage":
    from storage.models.endpoint import outages_of

    try:
        with outages_of("llm"):
            reply = _client().chat.completions.create(
                model=settings().llm_model or "", messages=messages, temperature=0, **options
            )
    except JSONDecodeError as error:  # The SDK lets a body that ends early through as this.
        raise Failure(CUT_OFF) from error
    if not reply.choices or reply.choices[0].finish_reason == "length":
        raise Failure(CUT_OFF)
    message: ChatCompletionMessage = reply.choices[0].message
    return message


def ask_for_json(instructions: str, data: str) -> str:
    # JSON mode is the strictest format that every compatible endpoint accepts; the caller checks the shape.
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": data}]
    return chat(messages, response_format={"type": "json_object"}).content or ""


def next_turn(messages: list[Any], tools: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The assistant's next message, in the form in which it is sent back."""
    message = chat(messages, **({"tools": tools} if tools else {}))  # Some endpoints refuse an empty list.
    calls = [
        {"id": call.id, "type": "function", "function": {"name": function.name, "arguments": function.arguments}}
        for call in message.tool_calls or ()
        if (function := getattr(call, "function", None))
    ]
    return {"role": "assistant", "content": message.content or "", **({"tool_calls": calls} if calls else {})}
