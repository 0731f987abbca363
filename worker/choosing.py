"""With a graph attached, the held-out score chooses between TANER and KAWR."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from annotator.models import Graph, ModelVersion
from annotator.shapes.reports import ModelComparison
from models_ml.active.advice import FEWEST_SPANS
from models_ml.corpus import Document, Place
from models_ml.neural.learning import blind_spans, held_out_scores
from models_ml.neural.tagger import Tagger
from models_ml.records import Span

GROWTH = 1.5  # of the work, after which automatic trainings compare the two again


@dataclass(frozen=True)
class Trained:
    tagger: Tagger
    found: Mapping[Place, Sequence[Span]]  # on the held-out passages
    comparison: ModelComparison | None = None  # by which it was chosen


def trained(tagger: Tagger, held_out: Sequence[Document], comparison: ModelComparison | None = None) -> Trained:
    return Trained(tagger, blind_spans(tagger, held_out), comparison)


def better_model(
    train: Callable[[str, int, int], Tagger],
    passages: int,
    held_out: Sequence[Document],
    graph: Graph,
    before: ModelVersion | None,
) -> Trained:
    """`train` takes a model's name, and which of how many trainings it is. It learns from so many `passages`.

    `before` is the model to go on from.
    """
    if sum(len(passage.gold or ()) for document in held_out for passage in document.passages) < FEWEST_SPANS:
        return trained(train("kawr", 0, 1), held_out)  # a graph helps most where labels are few
    last: ModelComparison | None = before.report.get("comparison") if before else None
    if before and last and last["graph"] == graph.pk and passages < GROWTH * last["passages"]:
        return trained(train(before.settings["model"], 0, 1), held_out, last)
    plain, with_graph = (trained(train(model, turn, 2), held_out) for turn, model in enumerate(("taner", "kawr")))
    taner, kawr = (held_out_scores(one.tagger, held_out, one.found)[0]["f1"] for one in (plain, with_graph))
    best = with_graph if kawr > taner else plain  # TANER is quicker, and leaves without the graph
    return Trained(best.tagger, best.found, ModelComparison(taner=taner, kawr=kawr, passages=passages, graph=graph.pk))
