"""Routes that need no key, and tell nothing about any customer."""

from flask import Response, send_from_directory
from swagger_ui_bundle import swagger_ui_path

from api.blueprint import PublicRoutes
from storage.ledger import engine

routes = PublicRoutes("public", "Probes and documentation")

DOCS = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Keepbook API</title>
<link rel="icon" href="docs/favicon-32x32.png">
<link rel="stylesheet" href="docs/swagger-ui.css">
<div id="docs"></div>
<script src="docs/swagger-ui-bundle.js"></script>
<script>SwaggerUIBundle({url: "openapi.json", dom_id: "#docs", validatorUrl: null})</script>
</html>"""


@routes.get("/healthz")
@routes.doc(security=[], responses={200: {"description": "Alive"}})
def alive() -> object:
    """The process is alive."""
    return {"status": "ok"}


@routes.get("/readyz")
@routes.doc(security=[], responses={200: {"description": "Ready"}})
def ready() -> object:
    """The ledger answers, which is all that accepting work needs."""
    engine.ping()
    return {"status": "ok"}


@routes.get("/docs")
@routes.doc(security=[], responses={200: {"description": "A page"}})
def docs() -> str:
    """This documentation."""
    return DOCS


@routes.get("/docs/<any('swagger-ui.css', 'swagger-ui-bundle.js', 'favicon-32x32.png'):filename>")
@routes.doc(security=[], responses={200: {"description": "A file"}})
def docs_file(filename: str) -> Response:
    """A file of this documentation."""
    return send_from_directory(swagger_ui_path, filename)
