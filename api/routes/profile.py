from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import C, Routes
from api.fields import PageQuery, Time, page_of
from domain.profile import reads
from storage.ledger.paging import Window

routes = Routes("profile", "The facts about a customer, in one place")


class ProfileSchema(Schema):
    version = fields.Integer()
    investor_type = fields.String(allow_none=True)
    facts = fields.Dict(attribute="fields", data_key="fields")  # `fields` is taken on a Schema.
    updated_at = Time(allow_none=True)


@routes.get(f"{C}/profile")
@routes.response(200, ProfileSchema)
def read_profile(customer: str) -> object:
    """Read the present profile."""
    return reads.current(caller(), customer)


@routes.get(f"{C}/profile/versions")
@routes.query(PageQuery)
@routes.response(200, page_of(ProfileSchema))
def list_profile_versions(customer: str, window: Window) -> object:
    """List the profile's snapshots, newest first."""
    return reads.versions(caller(), customer, window)
