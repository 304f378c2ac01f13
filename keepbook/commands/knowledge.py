"""Add text, Markdown and PDF files to the knowledge base, and search it."""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from pathlib import Path

import click

from domain.access.callers import COMMAND_LINE_ADMIN as ADMIN
from domain.errors import Invalid, Problem
from domain.knowledge import documents, files, search
from domain.knowledge.documents import COLLECTIONS
from keepbook import following
from keepbook.output import err, out, plain
from storage.ledger.paging import every
from storage.ledger.schema import REF_LENGTH


@click.group()
def command() -> None:
    pass


def _named(paths: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    """Each file with the name that its document goes by: its path below the folder given, or its own name."""
    for path in paths:
        if path.is_dir():
            yield from ((file.relative_to(path).as_posix(), file) for file in _documents_in(path))
        else:
            yield path.name, path


def _documents_in(folder: Path) -> Iterator[Path]:
    for file in sorted(f for f in folder.rglob("*") if f.is_file() and not f.name.startswith(".")):
        if file.suffix.lower() in files.SUFFIXES:
            yield file
        else:
            err.print(plain(f"{file}: Left out. To add it, save it as text, Markdown or PDF."), soft_wrap=True)


def _read(name: str, path: Path, taken: Container[str]) -> bytes:
    if len(name) > REF_LENGTH:
        raise Invalid("name", f"Longer than {REF_LENGTH} characters. Rename the file.")
    if name in taken:
        raise Invalid("name", "Another of these files has it. Rename one, or give the folder that holds both.")
    with path.open("rb") as file:
        return file.read(files.MAX_BYTES + 1)


@command.command("add")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--collection", type=click.Choice(COLLECTIONS), default="faq", show_default=True)
@click.option("--wait/--no-wait", default=True, help="Whether to wait until they are found by meaning too.")
def add(paths: tuple[Path, ...], collection: str, wait: bool) -> None:
    """Add files, or the files in folders. A file that was added before is updated."""
    if not (found := list(_named(paths))):
        raise click.ClickException(f"Found no file that ends in {', '.join(files.SUFFIXES)}.")
    added: dict[str, str] = {}
    for name, path in found:
        try:
            ids = files.add(ADMIN, collection, name, _read(name, path, added))
        except (Problem, OSError) as problem:
            err.print(plain(f"{path}: {problem}"), soft_wrap=True)
        else:
            added[name] = ids["receipt"]
            out.print(plain(f"{name}: document {ids['id']}, version {ids['version']}"), soft_wrap=True)
    if failed := following.follow(dict.fromkeys(added.values(), 1), "Embedding") if wait and added else 0:
        err.print("Some files could not be embedded. See `keepbook outbox`.")
    raise SystemExit(1 if failed or len(added) < len(found) else 0)


@command.command("list")
def list_() -> None:
    """List the documents, newest first."""
    for d in every(partial(documents.listed, ADMIN)):
        out.print(plain(f"{d.id}  {d.collection}  {d.status}  version {d.version}  {d.title}"), soft_wrap=True)


@command.command("remove")
@click.argument("document", type=int)
def remove(document: int) -> None:
    """Remove a document, by the id that `list` shows."""
    documents.remove(ADMIN, document)
    out.print(f"Document {document} removed.")


@command.command("search")
@click.argument("question")
def search_(question: str) -> None:
    """Show the passages that the support agent would answer from."""
    found = search.search(ADMIN, question)
    for passage in found.answers:
        out.print(plain(f"{passage.score:.2f}  {passage.title}  {passage.heading}"), style="bold")
        out.print(plain(passage.text), end="\n\n")
    if not found.answers:
        out.print("No passage answers this. The support agent would hand it over.")
    if found.degraded:
        err.print(f"Searched without: {', '.join(found.degraded)}.")
