"""Downloads, cached apart from any home: programs from conda-forge, and the embedding model."""

import asyncio
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from filelock import FileLock

from keepbook.output import err, step
from storage.models import local
from storage.settings import settings


@contextmanager
def fetching(what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each downloader has failures of its own, and the advice is the same for all.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        advice = "Check the network and run the command again; finished downloads are kept."
        raise click.ClickException(f"Could not fetch {what}: {reason}\n{advice}") from error


def programs() -> Path:
    return settings().cache_dir.absolute() / "programs"


def install(what: str, *specs: str) -> Path:
    """The prefix that holds conda-forge's packages `specs`, fetched if need be."""
    prefix = programs() / re.sub(r"[^\w.]+", "-", "_".join(specs))
    if not (prefix / ".complete").exists():
        with fetching(what):
            programs().mkdir(parents=True, exist_ok=True)
            with FileLock(f"{prefix}.lock"), step(f"Fetching {what} from conda-forge"):
                if not (prefix / ".complete").exists():
                    shutil.rmtree(prefix, ignore_errors=True)
                    install_into(prefix, *specs)
                    (prefix / ".complete").touch()
    return prefix


def install_into(prefix: Path, *specs: str) -> None:
    """For a prefix that may not lie in the cache. Its downloads still do."""
    asyncio.run(_install(specs, prefix, programs() / "downloads"))


async def _install(specs: tuple[str, ...], prefix: Path, downloads: Path) -> None:
    import rattler

    channel = os.environ.get("KEEPBOOK_CONDA_CHANNEL", "conda-forge")
    gateway = rattler.Gateway(downloads / "index")
    records = await rattler.solve([channel], specs, gateway, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, downloads / "packages", show_progress=False)


def install_embedder() -> None:
    model = settings().embedding_model
    if settings().embedding_url or local.folder_of(model).exists():
        return
    from storage.models import convert

    err.print(f"Fetching and converting the embedding model {model} ...", soft_wrap=True)  # It draws its own bars.
    with fetching("the embedding model"):
        convert.install(model)
