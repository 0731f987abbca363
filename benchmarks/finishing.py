"""How many documents a day's work touches and finishes, under each goal."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import click

from benchmarks.clients import Byname, byname
from benchmarks.data import as_jsonl, records_of, report, shared_folder
from models_ml.records import Record, contains

LABEL = "Disease"
BEFORE_TRAINING = 50  # passages


@click.command(help=__doc__)
@shared_folder
@click.option("--passages", default=200, help="In the day.")
@click.option("--more", default=100, help="Passages of the queue `finishing`, after the day.")
@click.option("--holdout", "holdouts", multiple=True, default=[0.0, 0.1])
@click.option("--goal", "goals", multiple=True, default=["model", "corpus"])
@click.option("--joined", default=1, help="Abstracts in each document. A long document is held out in blocks.")
def main(shared: Path, passages: int, more: int, holdouts: list[float], goals: list[str], joined: int) -> None:
    abstracts = records_of(shared, "ncbi-disease", "train")
    documents = {f"d{first}": _joined(abstracts[first : first + joined]) for first in range(0, len(abstracts), joined)}
    unlabelled = as_jsonl(Record(record.text, key) for key, record in documents.items())
    with byname(postgres=False) as client:
        for goal, holdout in product(goals, holdouts):
            client.load(pk := client.server.project(None, [LABEL], goal=goal, holdout=holdout), unlabelled)
            day = _work(client, pk, documents, BEFORE_TRAINING)
            client.wait(client.post(f"projects/{pk}/trainings/", encoder="none"))
            day += _work(client, pk, documents, passages - BEFORE_TRAINING)
            figures = {
                "touched": len({passage["document"] for passage in day}),
                "whole": client.export(pk, status="whole"),
                "held_out_passages": sum(passage["held_out"] for passage in day),
            }
            if goal == "model":
                _work(client, pk, documents, more, queue="finishing")
                figures["whole_after_finishing"] = client.export(pk, status="whole")
            report(goal=goal, holdout=holdout, documents=len(documents), **figures)


def _joined(abstracts: Sequence[Record]) -> Record:
    text, spans = "", []
    for abstract in abstracts:
        text += "\n\n" if text else ""
        spans += [
            replace(span, start=span.start + len(text), end=span.end + len(text)) for span in abstract.spans or ()
        ]
        text += abstract.text
    return Record(text, spans=spans)


def _work(client: Byname, pk: int, gold: Mapping[str, Record], count: int, **queue: str) -> list[dict[str, Any]]:
    """One annotator accepts so many passages, each with the corpus's own spans."""
    done: list[dict[str, Any]] = []
    while len(done) < count and (reply := client.send("POST", f"projects/{pk}/next/", json=queue)).content:
        passage = reply.json()
        inside = (passage["start"], passage["end"])
        places = {span.range for span in gold[passage["document"]].spans or () if contains(inside, span.range)}
        client.save(passage | {"spans": [{"start": start, "end": end, "label": LABEL} for start, end in places]})
        done.append(passage)
    return done


if __name__ == "__main__":
    main()
