"""Every write to a project's labels and label sets. Each gives the project a new stamp. Hold the project first."""

import json
import uuid
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from annotator.models import Label, LabelSet, Project
from annotator.store.locks import writing_a_batch
from annotator.store.packing import pack_scheme
from annotator.store.vocabulary import Vocabulary
from models_ml.content import Content
from models_ml.scheme import Scheme

# The Okabe-Ito colours, then Paul Tol's muted ones: both sets are made for colour-blind readers.
PALETTE = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b8a600"),
    *("#882255", "#44aa99", "#6655cc", "#999933", "#aa4499"),
)
DEFAULT_KEYS = "1234567890"
_BATCH = 500
FORMER_NAMES = 20  # that a label remembers


def restamp(project: Project) -> None:
    project.labels_stamp = uuid.uuid4().hex
    Project.objects.filter(pk=project.pk).update(labels_stamp=project.labels_stamp)


def colour_at(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def free_keys(project: Project) -> list[str]:
    """Labels, relation types and attributes share the keyboard."""
    taken = {
        *project.labels.exclude(key="").values_list("key", flat=True),
        *project.declarations.exclude(key="").values_list("key", flat=True),
    }
    return [key for key in DEFAULT_KEYS if key not in taken]


def save(label: Label, former_name: str | None = None) -> None:
    if former_name:
        label.former_names = [*label.former_names, former_name][-FORMER_NAMES:]
    label.save()
    restamp(label.project)


def save_together(project: Project, changed: Sequence[Label], former_names: Mapping[int, str]) -> None:
    """They may take each other's names and keys, which are unique only among labels that are not retired."""
    project.labels.filter(pk__in=[label.pk for label in changed]).update(retired=True)
    for label in changed:
        save(label, former_names.get(label.pk))


def retire(project: Project, ids: Collection[int], into: Label | None = None) -> None:
    """No span is touched: whoever reads one follows its label to the one that it was merged into."""
    project.labels.filter(pk__in=ids).update(retired=True, merged_into=into)
    restamp(project)


def add_hidden(project: Project, names: Sequence[str], earlier: int = 0) -> dict[str, int]:
    """Labels that stay retired until `show`, so that an import that fails adds none. `earlier` are hidden already."""
    first = project.labels.count() + earlier
    labels = [
        Label(project=project, name=name, colour=colour_at(position), retired=True)
        for position, name in enumerate(names, first)
    ]
    Label.with_retired.bulk_create(labels)
    restamp(project)
    return {label.name: label.pk for label in labels}


def show(project: Project, hidden: Mapping[str, int]) -> dict[str, int]:
    """Gives those that are new. One whose name somebody has taken meanwhile is merged into that label."""
    taken = dict(project.labels.values_list("name", "pk"))
    for name in hidden.keys() & taken.keys():
        Label.with_retired.filter(pk=hidden[name]).update(merged_into=taken[name])
    new = {name: pk for name, pk in hidden.items() if name not in taken}
    Label.with_retired.filter(pk__in=new.values()).update(retired=False, key="")
    for pk, key in zip(new.values(), free_keys(project), strict=False):
        Label.objects.filter(pk=pk).update(key=key)
    restamp(project)
    return new


def remove_hidden(project: Project, ids: Sequence[int]) -> None:
    """Those of an import that never showed. Unlike the others here, it holds the project itself."""
    for first in range(0, len(ids), _BATCH):
        with writing_a_batch(project.pk):
            Label.with_retired.filter(pk__in=ids[first : first + _BATCH], retired=True).delete()
            restamp(project)


def add(project: Project, names: Sequence[str]) -> dict[str, int]:
    return show(project, add_hidden(project, names))


def set_id(project: Project, vocabulary: Vocabulary, keys: frozenset[str], work: Content | None = None) -> int:
    """Of the label set with these keys, and the `work`'s relation types and attributes. It is added if need be."""
    scheme = work and work.coverage[0].scheme
    packed = pack_scheme(scheme, work.partly_said) if work and scheme else []
    if known := vocabulary.set_ids.get((keys, json.dumps(packed))):
        return known
    ids = sorted(map(int, keys))
    if keys and (added_since := project.label_sets.filter(label_ids=ids, scheme=packed).first()):
        return added_since.pk
    return add_set(project, ids, packed)


def add_set(project: Project, ids: Iterable[int] = (), packed_scheme: Sequence[Any] = ()) -> int:
    label_set = project.label_sets.create(label_ids=sorted(ids), scheme=list(packed_scheme))
    restamp(project)
    return label_set.pk


def fill_set(project: Project, pk: int, ids: Iterable[int], scheme: Scheme) -> None:
    LabelSet.objects.filter(pk=pk).update(label_ids=sorted(ids), scheme=pack_scheme(scheme))
    restamp(project)
