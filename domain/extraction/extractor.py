"""The one way in to extraction."""

from collections.abc import Sequence

from domain.extraction import model, rules
from domain.extraction.claims import Claim, Turn
from domain.vocabulary.model import Vocabulary
from storage.models import language
from storage.settings import settings


def version() -> str:
    """Names the extractor in use, so that what an earlier one read can be read again."""
    return f"model-{settings().llm_model}" if language.configured() else rules.VERSION


def extract(vocabulary: Vocabulary, turn: Turn) -> Sequence[Claim]:
    """What a customer's message states, one claim a key: the last, since people correct themselves."""
    if not language.configured():
        claims: Sequence[Claim] = rules.extract(vocabulary, turn)
    elif vocabulary.notes_from_model or vocabulary.signalled_by(turn.text) or vocabulary.signalled_by(turn.previous):
        claims = model.extract(vocabulary, turn)
    else:
        return []
    return list({claim.key: claim for claim in claims}.values())
