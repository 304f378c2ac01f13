import json
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from domain.recall.packing import CLOSING, OPENING, Item, count_tokens, pack
from tests.support.seeded import seeded
from tests.support.texts import jumbles

WORDS = jumbles(CLOSING, OPENING, *'"\\\r\x0b\x1c\x85\u2028<>', "[memory 1] ", "很长的话" * 40, "word " * 60, longest=4)
ITEM = st.builds(
    Item,
    kind=st.sampled_from(["fact", "working", "turn", "memory", "message"]),
    id=st.integers(1, 99) | WORDS,
    label=st.just("user") | WORDS,
    text=WORDS,
    date=st.sampled_from([None, datetime(2024, 3, 5, tzinfo=UTC)]),
    source=st.just({}),
)
ITEMS = st.lists(ITEM, max_size=6)


@seeded(150)
@given(ITEMS, st.integers(1, 600))
def test_a_context_keeps_its_budget_and_its_fence(items, budget):
    context = pack(items, budget, [])
    assert context.tokens == count_tokens(context.text) <= budget
    inside = context.text.removeprefix(OPENING).removesuffix(CLOSING)
    assert context.text == (OPENING + inside + CLOSING if context.sources else "")
    assert not {"<", ">"} & set(inside)
    assert [line.split()[0] for line in inside.splitlines()] == [f"[{source['type']}" for source in context.sources]


@seeded(50)
@given(st.lists(WORDS, max_size=6))
def test_with_room_to_spare_every_text_can_be_read_back_whole(texts):
    context = pack([Item("message", 1, "user", text, None, {}) for text in texts], 100_000, [])
    assert [json.loads(line.partition(": ")[2]) for line in context.text.splitlines()[2:-1]] == texts
