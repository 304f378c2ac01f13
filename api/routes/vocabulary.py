from marshmallow import Schema

from api.auth import caller
from api.blueprint import IDEMPOTENT, Routes
from api.fields import AcceptedSchema, text
from domain.vocabulary import current

routes = Routes("vocabulary", "What may be remembered")


class VocabularySchema(Schema):
    source = text(1_000_000, required=True, metadata={"description": "The vocabulary, as TOML."})


@routes.get("/vocabulary")
@routes.response(200, VocabularySchema)
def read_vocabulary() -> object:
    """Read the vocabulary in force."""
    return {"source": current.source(caller())}


@routes.put("/vocabulary")
@routes.doc(**IDEMPOTENT)
@routes.body(VocabularySchema)
@routes.response(202, AcceptedSchema)
def replace_vocabulary(source: str) -> object:
    """Replace the vocabulary in every process, and rebuild all profiles."""
    return current.replace(caller(), source)
