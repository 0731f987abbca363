"""`byname link`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from models_ml.commands.common import EXISTING, progress_bars, write_out
from models_ml.commands.reading import Reader, input_file
from models_ml.errors import BynameError, Problem
from models_ml.formats.dialects import jsonl
from models_ml.graphs.spans import linked_anew, links_in
from models_ml.wording import counted
from webapp.paths import data_dir

if TYPE_CHECKING:
    from models_ml.graphs.linking import Linker
    from models_ml.graphs.thesaurus import Thesaurus


@click.command()
@input_file
@click.option("--graph", required=True, help="A graph's file, folder or zip, or starter.")
@click.option("--known", multiple=True, type=EXISTING, help="Records whose spans have concepts, to learn from.")
@click.option("--prefix", default="", help="Keep to the graph's ids that begin with this, such as MESH:.")
@click.option("--language", help="A code such as en or zh, to choose the graph's names by.")
def link(file: Path, reader: Reader, graph: str, known: Sequence[Path], prefix: str, language: str | None) -> None:
    """Print each record of FILE with each span's best candidate in the graph as its concept."""
    from models_ml.graphs.linking import Linker

    links = []
    for path in known:
        if not (own := links_in(reader.all_records(path))):
            raise BynameError(f"{path} has no span with a concept to learn from")
        links += own
    linker = Linker(_opened(graph, language, prefix), links, prefix)
    _say_what_was_learned(linker)
    write_out(jsonl.write((linked_anew(record, linker) for record in reader.good_records(file)), Counter()))


def _opened(path: str, language: str | None, prefix: str) -> "Thesaurus":
    from models_ml.graphs.opening import open_thesaurus
    from models_ml.graphs.thesaurus import OUTDATED

    with progress_bars() as progress:
        graph = open_thesaurus(path, data_dir() / "graphs", language, progress)
    for problem in graph.report.get("problems", ()):
        click.echo(str(Problem(**problem)), err=True)
    if rejected := graph.report.get("rejected"):
        click.echo(f"Left out of the graph: {counted(rejected, 'line')} that could not be read.", err=True)
    if graph.is_outdated:
        click.echo(OUTDATED, err=True)
    graph.check_prefix(prefix)
    return graph


def _say_what_was_learned(linker: "Linker") -> None:
    if not (concepts := {link.concept for link in linker.links if link.concept}) or linker.graph is None:
        return
    lacking = sorted(id for id in concepts if linker.graph.find(id) is None)
    told = f"Learned from links to {counted(len(concepts), 'concept')}"
    if lacking:
        told += f". The graph lacks {len(lacking):,} of them, such as {lacking[0]}; those are given all the same"
    click.echo(f"{told}.", err=True)
