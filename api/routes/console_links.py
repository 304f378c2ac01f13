from flask import url_for
from marshmallow import Schema, fields

from api.auth import caller
from api.blueprint import Routes
from domain.access import sessions

routes = Routes("console_links", "Signing in to the console")


class LinkSchema(Schema):
    url = fields.String()
    expires_in = fields.Integer(metadata={"description": "In seconds."})


@routes.post("/console/links")
@routes.response(201, LinkSchema)
def make_link() -> object:
    """Make a link that signs in to the console once, with this key's rights."""
    url = url_for("console.enter", code=sessions.grant(caller(), "link"), _external=True)
    return {"url": url, "expires_in": sessions.LIFE_SECONDS["link"]}
