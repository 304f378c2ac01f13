"""An agent of your own on the OpenAI SDK, with Keepbook as its memory.

Set KEEPBOOK_URL, KEEPBOOK_KEY and OPENAI_API_KEY, and OPENAI_BASE_URL for any other compatible endpoint. Then:

    python examples/own_agent.py MODEL [CUSTOMER]
"""

import sys

from openai import OpenAI

from keepbook_client import Client

model, customer = sys.argv[1], sys.argv[2] if len(sys.argv) > 2 else "alice"
keepbook, openai = Client(), OpenAI()


def answer(conversation: str, question: str) -> str:
    memory = keepbook.context(customer, question, max_tokens=800, conversation_id=conversation)
    system = {"role": "system", "content": f"You are a careful wealth advisor.\n\n{memory.text}"}
    asked = {"role": "user", "content": question}
    reply = openai.chat.completions.create(model=model, messages=[system, asked]).choices[0].message.content
    # Waiting is only for this example, whose next conversation starts at once.
    keepbook.remember(
        customer, [asked, {"role": "assistant", "content": reply}], conversation_id=conversation, wait=True
    )
    return reply


print(answer("monday", "I prefer low risk investments."))
print(answer("friday", "What should I do with my bonus?"))
