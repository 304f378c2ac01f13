from typing import Any

from flask import request
from marshmallow import Schema, fields, validate

from api.auth import caller
from api.blueprint import IDEMPOTENT, Routes
from api.fields import AcceptedSchema, Bounded, PageQuery, Time, one_of, page_of, ref, text
from domain.conversations import intake
from domain.knowledge import documents, files, search
from domain.knowledge.documents import COLLECTIONS, MAX_CHARACTERS, MAX_TITLE, STATUSES, Draft

routes = Routes("knowledge", "The documents that agents answer from")

FILE = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}, "required": True}


class NewDocumentSchema(Schema):
    collection = one_of(COLLECTIONS, required=True)
    title = text(MAX_TITLE, required=True)
    content = text(MAX_CHARACTERS, required=True, metadata={"description": "Plain text or Markdown."})
    source = ref()
    status = one_of(STATUSES)


class DocumentChangesSchema(NewDocumentSchema):
    pass


class FileQuery(Schema):
    collection = one_of(COLLECTIONS, required=True)
    name = ref(required=True)
    title = text(MAX_TITLE)


class AcceptedDocumentSchema(AcceptedSchema):
    id = fields.Integer()
    version = fields.Integer()


class ListedDocumentSchema(Schema):
    id = fields.Integer()
    collection = fields.String()
    source = fields.String(allow_none=True)
    title = fields.String()
    status = fields.String()
    version = fields.Integer()
    updated_at = Time()


class DocumentSchema(ListedDocumentSchema):
    content = fields.String()


class DocumentQuery(PageQuery):
    collection = one_of(COLLECTIONS)


class QuestionSchema(Schema):
    query = text(intake.MAX_CHARACTERS, required=True)
    collections = Bounded(one_of(COLLECTIONS), len(COLLECTIONS))
    limit = fields.Integer(strict=True, validate=validate.Range(1, search.MAX_LIMIT))


class PassageSchema(Schema):
    document_id = fields.Integer()
    version = fields.Integer()
    collection = fields.String()
    title = fields.String()
    heading = fields.String()
    text = fields.String()
    score = fields.Float()
    relevant = fields.Boolean(metadata={"description": "Good enough to answer with."})


class PassagesSchema(Schema):
    items = fields.List(fields.Nested(PassageSchema))
    degraded = fields.List(fields.String())


@routes.post("/knowledge")
@routes.doc(**IDEMPOTENT)
@routes.body(NewDocumentSchema)
@routes.response(202, AcceptedDocumentSchema)
def add_document(**body: Any) -> object:
    """Add a document. Its words are found at once, and its meaning when the receipt is done."""
    return documents.add(caller(), Draft(**body))


@routes.post("/knowledge/files")
@routes.doc(**IDEMPOTENT, requestBody=FILE)
@routes.query(FileQuery)
@routes.response(202, AcceptedDocumentSchema)
def add_file(**query: Any) -> object:
    """Add the text, Markdown or PDF file that is the body. The same `name` again updates its document."""
    return files.add(caller(), data=request.get_data(), **query)


@routes.get("/knowledge")
@routes.query(DocumentQuery)
@routes.response(200, page_of(ListedDocumentSchema))
def list_documents(**query: Any) -> object:
    """List documents, newest first."""
    return documents.listed(caller(), **query)


@routes.get("/knowledge/<id:document>")
@routes.response(200, DocumentSchema)
def read_document(document: int) -> object:
    """Read a document."""
    return documents.get(caller(), document)


@routes.route("/knowledge/<id:document>", methods=["PUT", "PATCH"])
@routes.body(DocumentChangesSchema(partial=True))
@routes.response(202, AcceptedDocumentSchema)
def update_document(document: int, **changes: str) -> object:
    """Change the given fields of a document. With `status: inactive` it is kept, and not found."""
    return documents.update(caller(), document, **changes)


@routes.delete("/knowledge/<id:document>")
@routes.response(202, AcceptedDocumentSchema)
def remove_document(document: int) -> object:
    """Remove a document."""
    return documents.remove(caller(), document)


@routes.post("/knowledge/search")
@routes.body(QuestionSchema)
@routes.response(200, PassagesSchema)
def search_knowledge(**body: Any) -> object:
    """Find the passages for a question, each marked with whether it is good enough to answer with."""
    return search.search(caller(), **body)
