"""The columns that are kept only to be searched and counted, as pure functions of a passage's standing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from annotator.store.settling import Opinion, Standing
from annotator.store.verdicts import VERDICT, Decision
from models_ml.content import UNSAID, Content, holds
from models_ml.records import Range

_BLOCK = 1000  # characters of a document that share a far mark
HALF_DONE = 1e9  # the priority of a passage that someone has begun, and that waits for the rest


class PassageFlags(NamedTuple):
    done: int = 0
    opinions: int = 0
    accepted: bool = False
    settled: bool = False
    open: bool = True
    conflict: bool = False
    tally: str = ""
    marks: str = ""


class RevisionFlags(NamedTuple):
    latest: bool = False
    standing: bool = False
    gold: bool = False
    finished: bool = False
    staged: bool = False


def passage_flags(standing: Standing, wanted: int, marks: str, merged: Mapping[str, str]) -> PassageFlags:
    stretches = standing.stretches
    waiting = [stretch for stretch in stretches if not stretch.settled]
    done = min([len(stretch.people) for stretch in waiting or stretches])
    opinions = [stretch.opinions for stretch in stretches]
    return PassageFlags(
        done=done,
        opinions=max(opinions),
        accepted=all(opinions),
        settled=not waiting,
        open=bool(waiting) and done < wanted,
        conflict=standing.conflict,
        tally=" ".join([f"{label}:{count}" for label, count in sorted(gold_counts(standing, merged).items())]),
        marks=marks,
    )


def gold_counts(standing: Standing, merged: Mapping[str, str]) -> dict[str, int]:
    """By the labels as they are stored, so that a merge changes only the passages that have both."""
    counts: dict[str, int] = {}
    for _, content in standing.gold():
        labels = [span.label or "" for span in content.spans]
        if merged:  # merging two labels can make twins of two spans
            twins = (
                (span.range, merged.get(label, label), span.role, span.concept, span.in_no_graph, span.full_name)
                for span, label in zip(content.spans, labels, strict=True)
            )
            labels = list(dict(zip(twins, labels, strict=True)).values())
        for label in labels:
            counts[label] = counts.get(label, 0) + 1
    return counts


def counts_in(tally: str) -> Counter[str]:
    return Counter({label: int(count) for label, _, count in (item.partition(":") for item in tally.split())})


def revision_flags(standing: Standing, opinions: Sequence[Opinion]) -> list[RevisionFlags]:
    latest: set[Opinion | None] = set()
    stands: set[Opinion | None] = set()
    for stretch in standing.stretches:
        latest.update(stretch.latest.values())
        stands.update(stretch.words.values(), [stretch.ruling])
    gold = {stretch.gold for stretch in standing.stretches}
    # Each annotator's highest number is read with the passage, to tell a stale save and to number the next.
    highest: dict[int, int] = {}
    for opinion in opinions:
        highest[opinion.annotator] = max(opinion.number, highest.get(opinion.annotator, 0))
    return [
        RevisionFlags(
            latest=opinion in latest or (opinion.number == highest[opinion.annotator]),
            standing=opinion in stands,
            gold=opinion in gold,
            finished=opinion in stands and standing.has_finished(opinion.annotator),
        )
        for opinion in opinions
    ]


def mark(kind: str, value: str) -> str:
    """As it stands among a passage's marks. `kind` is label, role, source, type (of a relation) or far."""
    return f" {kind[0]}{value} "


def attribute_mark(key: str, value: str | bool | None = None) -> str:
    """With no value, it is how the marks of all its values begin."""
    return f" a{key}=" if value is None else f" a{key}={value} "


def far_marks(part: Range) -> set[str]:
    """A passage with a relation that ends in that range, outside itself, has one of these."""
    return {mark("far", str(block)) for block in range(part[0] // _BLOCK, part[1] // _BLOCK + 1)}


def _relation_marks(content: Content) -> Iterator[str]:
    ranges = content.ranges
    for relation in content.relations:
        yield f"t{relation.label}"
        yield from (f"f{start // _BLOCK}" for start, _ in relation.ranges if not holds(ranges, start))


def labels_among(marks: str) -> list[str]:
    return [item[1:] for item in marks.split() if item[0] == "l"]


def declared_among(marks: str) -> list[tuple[str, str]]:
    """The key of each attribute with a stored value as text, and of each relation type with none."""
    return [(key, value) for key, _, value in (item[1:].partition("=") for item in marks.split() if item[0] in "at")]


def with_marks(marks: str, opinions: Iterable[Opinion], decisions: Iterable[Decision] = ()) -> str:
    """Marks are only ever added, so they can narrow a search whichever revisions stand."""
    every = set(marks.split())
    for opinion in opinions:
        for span in opinion.content.spans:
            every.update((f"l{span.label}", f"s{span.source or 'import'}"))
            if span.role:
                every.add(f"r{span.role}")
            if span.attributes:
                every.update(f"a{key}={value}" for key, value in span.attributes if value != UNSAID)
        if opinion.content.relations:
            every.update(_relation_marks(opinion.content))
    for decision in decisions:
        if decision.decided and decision.decided.label:
            every.update((f"l{decision.decided.label}", f"s{VERDICT}"))
    return f" {' '.join(sorted(every))} " if every else ""
