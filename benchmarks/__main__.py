"""`python -m benchmarks`."""

import traceback
from pathlib import Path
from types import ModuleType

import click

from benchmarks import chart, harness, report
from benchmarks.results import Row
from keepbook.output import err, print_table
from storage.discovery import modules_of

DOCS = Path(__file__).parent.parent / "docs"
PARTS = {m.__name__.rpartition(".")[2]: m for m in sorted(modules_of("benchmarks.parts"), key=lambda m: m.ORDER)}
Folder = click.Path(file_okay=False, path_type=Path)


def _measure(bench: harness.Bench, name: str, part: ModuleType, rows: list[Row]) -> bool:
    err.print(f"Measuring {name} ...")
    try:
        bench.settle()
        for row in part.measure(bench):
            rows.append(row)
            err.print("  " + " | ".join(filter(None, report.cells(row))), soft_wrap=True)
    except Exception:  # noqa: BLE001 - a part that fails must not cost the others their minutes; the run still fails
        traceback.print_exc()
        return False
    return True


@click.command()
@click.option("--data", type=Folder, default="../shared/data", show_default=True, help="The data sets' folder.")
@click.option("--only", type=click.Choice(list(PARTS)), multiple=True, help="Run this part. May be repeated.")
@click.option("--skip", type=click.Choice(list(PARTS)), multiple=True, help="Leave this part out. May be repeated.")
@click.option("--smoke", is_flag=True, help="Tiny sizes, to check that the parts work. The figures mean nothing.")
@click.option("--out", type=Folder, default="dist/bench", show_default=True, help="Where the JSON and the chart go.")
@click.option("--docs", is_flag=True, help="Put the figures in docs/, in place of earlier ones for the same measures.")
def main(data: Path, only: tuple[str, ...], skip: tuple[str, ...], smoke: bool, out: Path, docs: bool) -> None:
    """Measure Keepbook through HTTP against a stack of its own, with Mem0 beside it."""
    if smoke and docs:
        raise click.UsageError("A smoke run's figures do not belong in the docs. Leave out --smoke or --docs.")
    if not data.is_dir():
        raise click.UsageError(f"There is no folder {data}. Name the folder of the data sets with --data.")
    rows: list[Row] = []
    with harness.running(data.absolute(), smoke) as bench:
        chosen = [name for name in PARTS if name in (only or PARTS) and name not in skip]
        failed = [name for name in chosen if not _measure(bench, name, PARTS[name], rows)]
    print_table(report.HEADERS[:-1], [report.cells(row)[:-1] for row in rows])
    out.mkdir(parents=True, exist_ok=True)
    report.write_json(out / "results.json", rows, smoke)
    (out / "results.svg").write_text(chart.draw(rows), "utf-8")
    err.print(f"Wrote results.json and results.svg to {out}")
    if docs:
        _publish(rows, whole=len(chosen) == len(PARTS) and not failed)
    if failed:
        raise click.ClickException(f"These parts failed: {', '.join(failed)}.")


def _publish(rows: list[Row], whole: bool) -> None:
    earlier = [] if whole else report.read_json(DOCS / "benchmarks.json")
    merged = list({row.measure: row for row in (*earlier, *rows)}.values())
    report.write_json(DOCS / "benchmarks.json", merged, smoke=False)
    (DOCS / "benchmarks.svg").write_text(chart.draw(merged), "utf-8")
    report.write_docs(DOCS / "benchmarks.md", merged)


main()
