"""The console: pages rendered on the server, with no scripts, through the same use cases as the API."""

from flask import Flask

from api.console.pages import pages
from storage.discovery import modules_of


def install(app: Flask) -> None:
    modules_of("api.console.views")
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    app.register_blueprint(pages)
