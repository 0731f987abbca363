"""The server beside doccano, with a million passages, and under fifty annotators."""

import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import click

from benchmarks.clients import Byname, Doccano, byname, doccano, idle_megabytes, peak_megabytes
from benchmarks.data import as_jsonl, milliseconds, report, sentences, shared_folder, timed
from models_ml.formats.bundles import as_bytes
from models_ml.formats.catalogue import WRITERS
from models_ml.records import Record

LABELS = ("PER", "ORG", "LOC", "MISC")
SAVES = 200
postgres_option = click.option("--postgres", is_flag=True, help="With Redis, in place of SQLite and files.")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@shared_folder
@click.option("--doccano", "environment", type=click.Path(exists=True, path_type=Path), required=True)
@postgres_option
def peer(shared: Path, environment: Path, postgres: bool) -> None:
    """Idle memory, then import, export, and save and next on 14,000 labelled sentences."""
    records = sentences(shared)[:14_000]
    with byname(postgres) as ours:
        idle, pk, content = idle_megabytes(ours.processes), ours.server.project(None, LABELS), as_jsonl(records)
        figures = {"import_s": timed(ours.load, pk, content), "export_s": timed(ours.export, pk)}
        assert ours.export(pk) == len(records)
        ours.load(pk := ours.server.project(None, LABELS, auto_train=False), content, treat_as="suggested")
        rounds = list(map(sum, zip(*_next_and_save(ours, pk), strict=True)))
        report(tool="byname", postgres=postgres, idle_mb=idle, **figures, save_and_next_ms=milliseconds(rounds))
    with doccano(environment, postgres) as theirs:
        idle, pk = idle_megabytes(theirs.processes), theirs.project()
        content = b"".join(map(as_bytes, WRITERS["doccano"].write(records, Counter())))
        figures = {"import_s": timed(theirs.load, pk, content), "export_s": timed(theirs.export, pk)}
        assert theirs.get(f"projects/{pk}/examples", limit=1)["count"] == len(records)
        rounds = [timed(_doccano_round, theirs, pk, position) for position in range(SAVES)]
        report(tool="doccano", postgres=postgres, idle_mb=idle, **figures, save_and_next_ms=milliseconds(rounds))


def _next_and_save(client: Byname, pk: int) -> tuple[list[float], list[float]]:
    nexts, saves = [], []
    for _ in range(SAVES):
        started = time.perf_counter()
        passage = client.next(pk)
        nexts.append(time.perf_counter() - started)
        saves.append(timed(client.save, passage))
    return nexts, saves


def _doccano_round(client: Doccano, pk: int, position: int) -> None:
    """The least that it takes: the example, its spans, and marking it done."""
    example = client.get(f"projects/{pk}/examples", limit=1, offset=position)["results"][0]["id"]
    client.get(f"projects/{pk}/examples/{example}/spans")
    client.post(f"projects/{pk}/examples/{example}/states")


@main.command()
@shared_folder
@click.option("--passages", "sizes", multiple=True, default=[10_000, 100_000, 1_000_000])
@postgres_option
def scale(shared: Path, sizes: list[int], postgres: bool) -> None:
    """A new installation for each size. Each passage is a document, and every other one is labelled."""
    lines = [as_jsonl([one if n % 2 else Record(one.text)]) for n, one in enumerate(sentences(shared))]
    for size in sizes:
        with byname(postgres) as client, tempfile.TemporaryFile() as file:
            file.writelines(islice(cycle(lines), size))
            file.seek(0)
            pk, started = client.server.project(None, LABELS, holdout=0.1), time.perf_counter()
            client.load(pk, ("a.jsonl", file))
            figures = {"import_s": time.perf_counter() - started, "export_s": timed(client.export, pk, status="all")}
            figures |= {f"{role}_peak_mb": peak_megabytes(client.processes, role) for role in ("web", "worker")}
            time.sleep(10)  # for the database to finish writing
            figures["next_ms"], figures["save_ms"] = map(milliseconds, _next_and_save(client, pk))
            for name, query in ("common", {"q": "said"}), ("absent", {"q": "zyxwv"}), ("label", {"label": "MISC"}):
                times = [timed(client.get, f"projects/{pk}/search/", **query) for _ in range(5)]
                figures[f"search_{name}_ms"] = milliseconds(times)
            client.http.cookies.update(
                {one["name"]: one["value"] for one in client.server.colleague(pk, "bo", "manager").cookies}
            )
            home = f"{client.server.url}/projects/{pk}/"
            times = [timed(lambda: client.http.get(home).raise_for_status()) for _ in range(5)]  # noqa: B023
            report(passages=size, postgres=postgres, **figures, home_ms=milliseconds(times))


@main.command()
@shared_folder
@click.option("--people", default=50)
@click.option("--seconds", default=90)
@postgres_option
def crowd(shared: Path, people: int, seconds: int, postgres: bool) -> None:
    """Each saves every three seconds, in 100,000 passages, while the default encoder's model is retrained."""
    known = sentences(shared)
    records = [one if n < 700 else replace(one, spans=None) for n, one in enumerate(islice(cycle(known), 100_000))]
    with byname(postgres) as manager, ThreadPoolExecutor(people) as pool:
        manager.load(pk := manager.server.project(None, LABELS), as_jsonl(records))
        clients = list(pool.map(lambda n: Byname(manager.server.colleague(pk, f"person{n}")), range(people)))
        before, job = manager.get(f"projects/{pk}/progress/")["accepted"], manager.post(f"projects/{pk}/trainings/")
        started = time.monotonic()

        def work(client: Byname) -> list[float]:
            times, turn = [], started + 3 * random.random()
            while turn < started + seconds:
                time.sleep(max(0, turn - time.monotonic()))
                client.save(client.next(pk))
                times.append(time.monotonic() - turn)  # from when it was due, so that a backlog counts
                turn += 3
            return times

        times = [one for own in pool.map(work, clients) for one in own]  # an error ends the benchmark
        throughout = manager.get(f"jobs/{job['id']}/")["state"] == "running"
        lost = len(times) - (manager.get(f"projects/{pk}/progress/")["accepted"] - before)
        spread = {"median_ms": milliseconds(times), "p95_ms": milliseconds(times, 0.95)}
        report(postgres=postgres, saves=len(times), lost=lost, **spread, training_throughout=throughout)
        predicted = manager.wait(job)["predicted"]
        report(predicted=predicted, trainer_peak_mb=peak_megabytes(manager.processes, "worker --queues training"))


if __name__ == "__main__":
    main()
