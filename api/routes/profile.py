from datetime import datetime

from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import C, Routes
from api.fields import PageQuery, Time, page_of
from domain.profile import reads
from domain.projection import graph
from storage.ledger.paging import Window

routes = Routes("profile", "The facts about a customer, in one place")


class ProfileSchema(Schema):
    version = fields.Integer()
    investor_type = fields.String(allow_none=True)
    facts = fields.Dict(attribute="fields", data_key="fields")  # `fields` is taken on a Schema.
    updated_at = Time(allow_none=True)
    assessment_expires_at = Time(allow_none=True)


class ProfileQuery(Schema):
    as_of = Time(load_default=None)


class EdgeSchema(Schema):
    type = fields.String()
    target = fields.String()


class GraphSchema(Schema):
    edges = fields.List(fields.Nested(EdgeSchema))
    degraded = fields.List(fields.String())


@routes.get(f"{C}/profile")
@routes.query(ProfileQuery)
@routes.response(200, ProfileSchema)
def read_profile(customer: str, as_of: datetime | None) -> object:
    """Read the present profile, or the one that held at a past time, which has version 0."""
    return reads.as_of(caller(), customer, as_of) if as_of else reads.current(caller(), customer)


@routes.get(f"{C}/graph")
@routes.response(200, GraphSchema)
def read_graph(customer: str) -> object:
    """Read what a customer prefers, aims for and holds. Without Neo4j, the ledger answers and `degraded` says so."""
    return graph.read(caller(), customer)


@routes.get(f"{C}/profile/versions")
@routes.query(PageQuery)
@routes.response(200, page_of(ProfileSchema))
def list_profile_versions(customer: str, window: Window) -> object:
    """List the profile's snapshots, newest first."""
    return reads.versions(caller(), customer, window)
