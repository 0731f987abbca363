"""Models that train in a moment, with every kind of file that a model can have."""

from models_ml.graphs.linking import Linker
from models_ml.graphs.links import Link, Name
from models_ml.neural.graphs import load_graph
from models_ml.neural.training import train
from models_ml.settings import Settings
from models_ml.suggesters.matchers import Matcher
from models_ml.suggesters.terms import Term
from tests.samples import corpus


def tiny_model(folder, encoder="none", records=None, terms=False, epochs=1, **settings):
    graph = None
    if settings.get("model") == "kawr":
        (folder / "names.csv").write_text("Lima,town\nOslo,town\nHarbour Safety Office,agency\n")
        graph = load_graph(folder / "names.csv", folder)
    matchers = {"places": Matcher([Term("Quito", "LOC"), Term("Zanzibar", "LOC")])} if terms else None
    quick = Settings(encoder=encoder, epochs=epochs, hidden_size=12, learning_rate=0.02, dropout=0.1, **settings)
    tagger = train(records or corpus(2), quick, graph=graph, matchers=matchers)
    tagger.linker = Linker(graph, [Link(Name("Porto", "LOC"), "GEO:porto")])
    return tagger
