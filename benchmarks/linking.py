"""Build the biomedical graph, and link NCBI-disease's gold mentions to it."""

import re
import resource
from pathlib import Path

import click

from benchmarks.data import records_of, report, shared_folder
from models_ml.graphs.linking import link
from models_ml.neural.graphs import load_graph
from models_ml.pairs.extract import find_pairs
from models_ml.pairs.mentions import mentions_of, with_full_names
from webapp.commands.common import progress_bars
from webapp.paths import data_dir


@click.command(help=__doc__)
@shared_folder
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
def main(shared: Path, split: str) -> None:
    for name in ("general", "biomedical"):
        with progress_bars() as progress:
            graph = load_graph(shared / "data/graphs" / name, data_dir() / "graphs", progress=progress)
        report(graph=name, **graph.report, peak_mb=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)
    mentions = [
        (record.text[span.start : span.end], span.full_name, set(re.split(r"[|+]", span.concept or "")))
        for record in records_of(shared, "ncbi-disease", split)
        for span in with_full_names(record.spans or [], mentions_of(record.text, find_pairs(record.text)))
    ]
    for expanded in (False, True):
        ranks = []
        for text, full_name, right in mentions:
            ids = [concept.id.removeprefix("MESH:") for concept in link(graph, text, full_name if expanded else None)]
            ranks.append(next((rank for rank, key in enumerate(ids, 1) if key in right), 0))
        shares = {"first": ranks.count(1), "in_five": len(ranks) - ranks.count(0)}
        report(
            split=split,
            expanded=expanded,
            mentions=len(ranks),
            **{key: round(100 * n / len(ranks), 1) for key, n in shares.items()},
        )


if __name__ == "__main__":
    main()
