from datetime import UTC, date, datetime
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.extraction import load
from domain.extraction import rules
from domain.extraction.claims import Turn
from domain.vocabulary.current import DEFAULT
from domain.vocabulary.model import parse
from tests.support.seeded import seeded
from tests.support.texts import full_width, jumbles

WEALTH = parse(DEFAULT.read_text("utf-8"))
MESSAGES = [m for case in load(Path(__file__).parents[1] / "extraction/cases.jsonl") for m in case["messages"]]
SAID = [message["content"] for message in MESSAGES if message["role"] == "user"]
ASKED = st.just("") | st.sampled_from([message["content"] for message in MESSAGES if message["role"] != "user"])
TIMES = st.datetimes(datetime(1900, 1, 1), datetime(2999, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001
NUMBERS = st.integers(0, 10**20).map(str) | st.text("0123456789.,零一二两十百千万亿半点", min_size=1, max_size=6)
WITH_NUMBERS = [
    *(
        "我打算投资{}年",
        "最多能接受亏{}%",
        "我有{}个孩子",
        "我年收入{}万",
        "我打算{}年后买房，需要{}万",
        "{}年{}月要买房",
    ),
    *("I plan to invest for {} months", "I can lose {} percent", "I want to retire in {} years", "I have {} kids"),
]
TEXTS = st.one_of(
    jumbles(*SAID, "ß", "ﬁ", "İ", "…", longest=5),
    st.sampled_from(SAID).map(full_width),
    st.builds(str.format, st.sampled_from(WITH_NUMBERS), NUMBERS, NUMBERS),
)


@seeded(500)
@given(TEXTS, TIMES, ASKED)
def test_a_claim_quotes_the_message_and_fits_the_vocabulary(text, said_at, previous):
    for claim in rules.extract(WEALTH, Turn(text, said_at, previous)):
        assert claim.quote.strip()
        assert claim.quote in text
        WEALTH.check(claim.key, claim.value)
        assert 0 < claim.confidence <= 1
        assert 0 < claim.details.get("amount", 1) < 2**63
        assert date.fromisoformat(claim.details.get("date", "2000-01-01")) < date.max


@seeded(60)
@given(st.integers(1, 50), st.sampled_from(["这笔钱我打算放{}年", "I plan to invest for {} years."]), TIMES)
def test_a_horizon_in_years_is_read_as_months(years, sentence, said_at):
    claims = rules.extract(WEALTH, Turn(sentence.format(years), said_at))
    assert {claim.key: claim.value for claim in claims} == {"preference:horizon": 12 * years}
