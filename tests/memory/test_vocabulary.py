import pytest

from domain.vocabulary.current import DEFAULT
from tests.support import ledger

SHOP = DEFAULT.with_name("shop.toml")


@pytest.fixture
def upload(api):
    yield lambda source, **options: api.admin.put("/vocabulary", {"source": source}, **options)
    ledger.sql("DELETE FROM vocabularies")


def test_the_shop_vocabulary_needs_no_code(api, customer, configure):
    configure(vocabulary=SHOP)
    api.say(customer, "我穿L码，我是保守型", "I prefer the parcel locker.")
    assert api.profile(customer)["fields"] == {"sizes": {"clothes": "l"}, "delivery": "locker"}


def test_an_uploaded_vocabulary_rebuilds_profiles(api, customer, upload):
    api.say(customer, "我是保守型")
    source = api.admin.get("/vocabulary")["source"].replace('profile = "risk_level"', 'profile = "risk.stated"')
    api.finish(upload(source), api.admin)
    assert api.profile(customer)["fields"] == {"risk": {"stated": "low"}}


@pytest.mark.parametrize(
    ("source", "named"),
    [("keys = [", "Not TOML"), ('[keys."a:b"]\nabout = "x"\ntype = "colour"', "a:b.type"), ("[keys]", "keys")],
)
def test_a_bad_vocabulary_is_refused_with_the_place(api, upload, source, named):
    assert named in upload(source, expect=422)["detail"]
    assert api.admin.get("/vocabulary")["source"] == DEFAULT.read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ('cues = ["(open"]', "brackets"),
        ('cues = ["(maybe)?"]', "not optional"),
        ('cues = ["a * b * c * d * e"]', "gaps"),
        ('phrases.blue = ["like the sky"]', "`blue` is not a value"),
    ],
)
def test_a_bad_phrase_is_refused_with_the_cause(api, upload, line, named):
    source = f'[keys."a:b"]\nabout = "x"\ntype = "choice"\nvalues.red = ["red"]\n{line}'
    assert named in upload(source, expect=422)["detail"]
