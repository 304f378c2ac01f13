"""What must be done before any process serves."""

from domain.access import keys
from domain.agents import registry
from domain.vocabulary.model import parse
from storage.ledger import analytics, engine, migrations
from storage.settings import settings


def check_settings() -> None:
    """Fail now, with the reason, on what would otherwise fail in every worker."""
    registry.agents()
    if path := settings().vocabulary:
        parse(path.read_text("utf-8-sig"))


def migrate() -> None:
    engine.ping()
    migrations.upgrade()
    analytics.install()
    if key := settings().admin_key:
        keys.install_first_admin(key.get_secret_value())
