from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.recall import ranking
from domain.recall.corpus import Corpus
from domain.recall.query import read_query
from domain.recall.terms import message_terms
from storage import clock
from storage.ledger.message_index import Entry
from storage.models.embedder import pack, unit
from storage.settings import settings as keepbook_settings
from tests.support.api import C, assistant, said


def first(api, customer, query):
    return api.recall(customer, query)["messages"][0]


def test_a_date_in_the_query_is_read_in_the_firms_time_zone(api, customer):
    times = {"january": "2024-01-20T00:00:00Z", "march": "2024-02-29T17:00:00Z", "june": "2024-06-10T00:00:00Z"}
    for name, time in {**times, "february": "2024-02-29T15:00:00Z"}.items():
        api.say(customer, said("赎回了一笔基金", time, id=name), conversation=name)
    assert first(api, customer, "2024年3月赎回了什么")["id"] == "march"
    assert first(api, customer, "What did I redeem in January 2024?")["id"] == "january"


def test_a_relative_date_counts_from_today(api, customer):
    last_month = clock.now().astimezone(keepbook_settings().timezone).replace(day=1) - timedelta(days=15)
    for name, days in (("older", -90), ("wanted", 0), ("newer", 15)):
        api.say(customer, said("买了一台相机", (last_month + timedelta(days)).isoformat(), id=name), conversation=name)
    assert first(api, customer, "上个月买了什么")["id"] == "wanted"


@pytest.mark.parametrize("query", ["ZX-2024A", "zx2024a", "ＺＸ２０２４Ａ"])
def test_a_product_code_is_found_however_it_is_written(api, customer, query):
    api.say(customer, *(f"我想了解一下{code}这款产品" for code in ("ZX-2023A", "ZX-2024A", "ZX-2024B", "QY-2024A")))
    assert "ZX-2024A" in first(api, customer, query)["content"]


def test_the_answer_to_a_matching_question_is_found(api, customer):
    api.say(customer, "The train was late.", "My printer is out of ink.", "I saw a film.", conversation="other")
    api.say(customer, assistant("Which city does your daughter study in?"), "Leeds.", assistant("Noted."), "Bye.")
    found = api.recall(customer, "Where does the daughter study?", limit=2)["messages"]
    assert "Leeds." in [message["content"] for message in found]


def test_a_named_speaker_comes_first_and_the_score_is_explained(api, customer):
    for name in ("Ann", "Bob", "Cy"):
        api.say(customer, {"content": "I play the cello.", "name": name}, conversation=name)
    best = first(api, customer, "What does Bob play?")
    assert best["name"] == "Bob"
    assert best["explanation"]["speaker"] > 0
    assert sum(best["explanation"].values()) == pytest.approx(best["score"])


@pytest.mark.parametrize(
    ("claim", "echo", "change", "new_echo"),
    [
        ("我是保守型", "好的，您是保守型", "我改成激进型了", "好的，您是激进型"),
        ("我是保守型", "明白，为您选低风险产品", "我改成激进型了", "明白，为您选高风险产品"),
        ("我喜欢股票", "好的，您喜欢股票", "我不喜欢股票了", "好的，您不喜欢股票了"),
        ("I am a conservative investor.", "Noted: conservative.", "I am an aggressive investor.", "Noted: aggressive."),
    ],
)
def test_the_echo_of_a_superseded_claim_is_superseded_too(api, customer, claim, echo, change, new_echo):
    api.say(customer, claim, assistant(echo), assistant("今天有什么可以帮您"), change, assistant(new_echo))
    messages = api.recall(customer, claim)["messages"]
    assert len(messages) == 5
    assert {message["content"] for message in messages if message["superseded"]} == {claim, echo}
    assert echo not in api.context(customer, claim)["text"]


def test_a_note_is_matched_among_many(api, customer):
    notes = {"allergy": "Allergic to peanuts", "pet": "养了一只金毛犬", "car": "Drives a Volvo truck"}
    for name, text in (notes | {str(n): f"Meeting number {n} went as planned" for n in range(20)}).items():
        body = {"key": f"note:{name}", "value": text, "confidence": 0.5 if name in notes else 1}
        accepted = api.post(f"{C(customer)}/memories", body)
    api.finish(accepted)
    for query, name in (
        ("peanut", "allergy"),
        ("金毛", "pet"),
        ("vehicle", "car"),
        ("宠物", "pet"),
        ("哪些食物不能吃", "allergy"),
    ):
        assert f"note:{name}" in [memory["key"] for memory in api.recall(customer, query, limit=2)["memories"]]


def test_a_query_of_many_pages_or_of_no_words_is_answered(api, customer):
    api.say(customer, "🙂", "It is.", "黄金涨了")
    assert first(api, customer, "黄金 in May, " * 2600)["content"] == "黄金涨了"
    assert len(api.recall(customer, "?!")["messages"]) == 3


def entry(id, conversation, minute, text, has_vector, searchable):
    time = datetime(2024, 3, 1, tzinfo=UTC) + timedelta(minutes=minute)
    vector = pack(unit(np.random.default_rng(id).normal(size=(1 + id % 2, 8)))) if has_vector else None
    model = keepbook_settings().embedding_model
    return Entry(id, conversation, "user", None, time, searchable, message_terms(text).tobytes(), vector, model, None)


TEXTS = st.lists(st.sampled_from(["gold", "bond", "黄金", "猫", "?", "the", "🙂"]), max_size=4).map(" ".join)
ENTRIES = st.builds(entry, st.integers(1, 8), st.integers(1, 2), st.integers(0, 3), TEXTS, st.booleans(), st.booleans())


@settings(deadline=None, max_examples=60, database=None)
@given(st.lists(st.lists(ENTRIES, max_size=5, unique_by=lambda e: e.id), max_size=4), TEXTS)
def test_a_corpus_that_followed_changes_scores_like_one_built_afresh(changes, text):
    followed = Corpus()
    for changed in changes:
        followed = followed.updated(changed, 8)
    fresh = Corpus().updated(list({e.id: e for changed in changes for e in changed}.values()), 8)
    assert followed.rows.tolist() == fresh.rows.tolist()
    if len(fresh):
        query = read_query(text, clock.now().date(), unit(np.ones(8, np.float32)), None)
        scores = [ranking.total(ranking.weigh(ranking.measure(corpus, query))) for corpus in (followed, fresh)]
        assert scores[0] == pytest.approx(scores[1], abs=0.01)
