"""Commands that train and use a model folder, with no database."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from models_ml.active.chart import Mark, curve_svg
from models_ml.active.strategies import DEFAULT_STRATEGY, STRATEGIES
from models_ml.commands.common import EXISTING, progress_bars, with_bar
from models_ml.commands.reading import Reader, input_file
from models_ml.errors import BynameError, Problem
from models_ml.settings import HEADS, MODELS, STARTER_GRAPH, Settings
from models_ml.suggesters.matchers import Matcher
from models_ml.wording import counted
from webapp.commands.common import vector_cache
from webapp.commands.matching import Matching, matchers_from, matching_options
from webapp.paths import data_dir

if TYPE_CHECKING:
    from models_ml.graphs.store import Graph
    from models_ml.neural.pretrained import PretrainedTagger

_PARTS = ("meanings", "entity", "geru", "relation", "pretrain", "matches", "view")
_OPTIONS = (
    click.option("--model", type=click.Choice(MODELS), help="By default kawr with --graph, and taner without."),
    click.option("--encoder", help="A hub name, a folder, or none. By default it is chosen from the text."),
    click.option("--finetune", is_flag=True, help="Train the encoder too. This wants a GPU."),
    click.option("--graph", help="A graph's file, folder or zip. By default kawr takes the starter graph of places."),
    click.option("--language", help="A code such as en or zh, to choose the encoder and the graph's names by."),
    click.option("--no-wide", is_flag=True, help="Make no use of pairs."),
    click.option("--without", multiple=True, type=click.Choice(_PARTS), help="Leave out a part of the network."),
    click.option("--head", type=click.Choice(HEADS), default=HEADS[0]),
    click.option("--layer-heads", is_flag=True, help="A head of relation attention for each encoder layer."),
    click.option("--query", is_flag=True, help="Normalise relation attention, so that its query counts."),
    click.option("--epochs", type=click.IntRange(1), help="By default, chosen from the amount of data."),
    click.option("--seed", type=click.IntRange(0, 2**32), default=0),
)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def settings_and_graph(
    model: str | None, graph: str | None, no_wide: bool, without: tuple[str, ...], **more: Any
) -> tuple[Settings, "Graph | None"]:
    more |= dict.fromkeys(without, False)
    settings = Settings(model or ("kawr" if graph else "taner"), wide=not no_wide, **more)
    if settings.model != "kawr":
        if graph:
            raise BynameError("only kawr uses a graph: give --model kawr, or leave out --graph")
        return settings, None
    from models_ml.neural.graphs import load_graph

    with progress_bars() as progress:
        built = load_graph(graph or STARTER_GRAPH, data_dir() / "graphs", settings.language, progress)
    for problem in built.report.get("problems", ()):
        click.echo(str(Problem(**problem)), err=True)
    if rejected := built.report.get("rejected"):
        click.echo(f"Left out of the graph: {counted(rejected, 'line')} that could not be read.", err=True)
    return settings, built


def _model_and_matchers(matching: Matching, **options: Any) -> tuple[Settings, "Graph | None", dict[str, Matcher]]:
    """With `--branch`, the graph is there for that, and feeds the network too only if kawr is asked for."""
    matchers = matchers_from(matching, options["graph"], options["language"])
    if matching.branches and options["model"] != "kawr":
        options["graph"] = None
    return *settings_and_graph(**options), matchers


@click.command()
@input_file
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The model folder.")
@click.option("--dev", type=EXISTING, help="Keep the epoch that scores best on this file.")
@click.option("--with-encoder", is_flag=True, help="Put the encoder into the folder, for a machine with no network.")
@matching_options
@model_options
def train(
    file: Path,
    reader: Reader,
    out: Path,
    dev: Path | None,
    with_encoder: bool,
    **options: Any,
) -> None:
    """Train on the reviewed text in FILE, with any nested spans, attributes and relations, and print a report."""
    records = reader.all_records(file)
    held_out = reader.all_records(dev) if dev else []
    out.mkdir(parents=True, exist_ok=True)  # fail now rather than after the training
    from models_ml.graphs.linking import Linker
    from models_ml.graphs.spans import links_in
    from models_ml.neural import folders, training

    settings, graph, matchers = _model_and_matchers(**options)
    with progress_bars() as progress:
        tagger = training.train(
            records, settings, dev=held_out, graph=graph, cache=vector_cache(), progress=progress, matchers=matchers
        )
    if (links := links_in(records)) or graph:
        tagger.linker = Linker(graph, links)
    if held_out:
        tagger.report["dev"] = tagger.evaluate(held_out)
    folders.save(tagger, out, with_encoder)
    for note in tagger.report["notes"]:
        click.echo(note, err=True)
    click.echo(json.dumps({"encoder": tagger.settings.encoder, **tagger.report, "graph": graph and graph.report}))


@click.command()
@input_file
@click.option("--test", required=True, type=EXISTING, help="Each round's model is scored on this file.")
@click.option("--budget", required=True, type=click.IntRange(1), help="Tokens, counting all of each labelled passage.")
@click.option("--strategy", type=click.Choice(STRATEGIES, case_sensitive=False), default=DEFAULT_STRATEGY)
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the curve into this SVG file.")
@click.option("--passages", type=click.IntRange(1), help="End once so many are labelled, if the budget lasts.")
@click.option("--tagger", help="A pretrained tagger as a suggester: a hub name, a folder, or a Byname model.")
@click.option(
    "--tagger-label", "renamed", multiple=True, metavar="ITS=YOURS", help="With nothing after =, it is left out."
)
@matching_options
@model_options
def simulate(
    file: Path,
    reader: Reader,
    test: Path,
    budget: int,
    strategy: str,
    plot: Path | None,
    passages: int | None,
    tagger: str | None,
    renamed: Sequence[str],
    **options: Any,
) -> None:
    """Replay the loop on the gold labels in FILE, and print a JSON line for each round."""
    pool, scored = (reader.all_records(path) for path in (file, test))
    from models_ml.neural.panel import Panel
    from models_ml.neural.simulation import Simulation

    settings, graph, matchers = _model_and_matchers(**options)
    suggesters = Panel(matchers, _taggers(tagger, renamed))
    if strange := sorted(suggesters.labels - {span.label for record in pool for span in record.spans or ()}):
        click.echo(
            f"{file.name} has no span labelled {', '.join(strange)}, so those suggestions are all wrong.", err=True
        )
    marks = []
    for report in Simulation(pool, scored, settings, strategy, suggesters).run(budget, vector_cache(), graph, passages):
        click.echo(json.dumps(report))
        marks.append(Mark(report["tokens"], report["f1"]))
        if plot:
            plot.write_text(curve_svg(marks, "labelled tokens"))
    if not marks:
        raise BynameError(f"no passage fits a budget of {counted(budget, 'token')}")


def _taggers(source: str | None, renamed: Sequence[str]) -> "dict[str, PretrainedTagger]":
    if renamed and not (source and all("=" in given for given in renamed)):
        raise BynameError("--tagger-label takes ITS=YOURS, and needs a --tagger")
    if source is None:
        return {}
    from models_ml.neural.pretrained import load_tagger

    labels = {own.strip(): wanted.strip() for own, _, wanted in (given.partition("=") for given in renamed)}
    return {"the tagger": load_tagger(source, labels, vector_cache())}


@click.command()
@click.argument("folder", metavar="DIR", type=EXISTING)
@input_file
@click.option("--given", type=click.Choice(["spans"]), help="Score attributes and relations on the file's own spans.")
def evaluate(folder: Path, file: Path, reader: Reader, given: str | None) -> None:
    """Print the precision, recall and F1 of the model in DIR on FILE: by label, and for all else that it learned."""
    records = reader.all_records(file)
    if not any(record.reviewed_ranges() for record in records):
        raise BynameError(f"{file} has no reviewed text to score against")
    from models_ml.neural.folders import load

    click.echo(json.dumps(load(folder, vector_cache()).evaluate(with_bar(records), given_spans=bool(given))))
