"""Building a project's knowledge graph."""

from contextlib import ExitStack
from typing import cast

from django.conf import settings

from annotator.models import Graph
from annotator.services.graphs import attach_graph
from annotator.services.jobs import Attempt
from annotator.services.uploads import uploaded
from annotator.shapes.jobs import GraphJob
from annotator.shapes.reports import GraphReport
from models_ml.errors import BynameError
from models_ml.formats.bundles import unpacked
from models_ml.neural.devices import spare_a_core
from models_ml.neural.graphs import build_graph, load_graph
from models_ml.report_keys import STARTER_GRAPH_NAME
from models_ml.settings import STARTER_GRAPH
from models_ml.wording import gettext as _
from worker.progress import progress_of


def run_graph(attempt: Attempt) -> None:
    spare_a_core()
    job, language = attempt.options(GraphJob), attempt.job.project.language_code
    if job.files:
        with uploaded(job.files) as sources, ExitStack() as stack:
            members = [member for source in sources for member in stack.enter_context(unpacked(source))]
            if not members:
                raise BynameError(_("The upload holds no file."))
            built = build_graph(members, settings.DATA_DIR / "graphs", language, progress_of(attempt))
        graph = attach_graph(
            attempt=attempt,
            name=", ".join(one.name for one in sources),
            folder=built.folder,
            report=cast(GraphReport, built.report),
        )
    else:
        graph = graph_from(attempt, job.path)
    attempt.finish(graph.report)


def graph_from(attempt: Attempt, path: str = "") -> Graph:
    """From a path on this machine, or else the starter graph."""
    language = attempt.job.project.language_code
    try:
        built = load_graph(path or STARTER_GRAPH, settings.DATA_DIR / "graphs", language, progress_of(attempt))
    except (FileNotFoundError, PermissionError) as error:
        raise BynameError(
            _("The worker cannot read {path}: {strerror}.").format(path=path, strerror=error.strerror)
        ) from None
    return attach_graph(
        attempt=attempt, name=path or STARTER_GRAPH_NAME, folder=built.folder, report=cast(GraphReport, built.report)
    )
