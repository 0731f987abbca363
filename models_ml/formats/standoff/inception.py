"""An INCEpTION or WebAnno project's export, which has a folder for each document and in it a file for each person."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import regex

from models_ml.errors import Problem
from models_ml.formats.limits import MAX_WHOLE
from models_ml.formats.prose.text import joined
from models_ml.formats.source import Source, UnreadableFile
from models_ml.formats.standoff import webanno
from models_ml.records import ACCEPTED, DRAFT, MAX_NAME, SKIPPED, Layer, Record
from models_ml.wording import gettext_noop

Read = Callable[[], Iterator[Record | Problem]]

_WORK = regex.compile(r"(?:^|(?<=/))(?:annotation|curation)/([^/]+)/([^/]+)$")
_PROJECT = regex.compile(r"exportedproject\d*\.json")
_OWN = regex.compile(r"(?:annotation_ser|curation_ser|log|kb|guideline|gazeteers|META-INF)/|exportedproject\d*\.json$")
_CURATOR, _UNTOUCHED = "CURATION_USER", "INITIAL_CAS"
_STATUSES = {"FINISHED": ACCEPTED, "CURATION_FINISHED": ACCEPTED, "IGNORE": SKIPPED}  # any other is a draft


class Gathered(NamedTuple):
    documents: list[tuple[Source, Read]]
    taken: set[int]  # the ids of the sources that these stand for


def gather(tables: Sequence[Source], others: Sequence[Source]) -> Gathered:
    """`tables` are the files in WebAnno TSV. Of the others, it takes those that only a project's export would have."""
    folders: dict[tuple[str, str], list[Source]] = defaultdict(list)
    loose = []
    for source in tables:
        if match := _WORK.search(source.name):
            folders[source.name[: match.start()], match[1]].append(source)
        else:
            loose.append(source)
    roots = {root for root, _ in folders}
    taken = {id(source) for sources in folders.values() for source in sources}
    statuses: dict[str, dict[tuple[str, str], str]] = {}
    for source in [*loose, *others]:
        cuts = [0, *(slash.end() for slash in regex.finditer("/", source.name))]
        for root, path in ((source.name[:cut], source.name[cut:]) for cut in cuts if source.name[:cut] in roots):
            if _PROJECT.fullmatch(path):
                statuses[root] = _statuses(source)
            if _OWN.match(path) or (path.startswith("source/") and (root, path.removeprefix("source/")) in folders):
                source.note(gettext_noop("files of an INCEpTION project that hold no labels of their own, not used"))
                taken.add(id(source))
    documents: list[tuple[Source, Read]] = [
        (sources[0], partial(_read_people, sources, name, statuses.get(root, {})))
        for (root, name), sources in folders.items()
    ]
    # Two folders may each have a doc1.tsv, so then the path is the id.
    stems = Counter(webanno.stem_of(source) for source in loose if id(source) not in taken)
    for source in loose:
        if id(source) not in taken and stems[webanno.stem_of(source)] > 1:
            documents.append((source, partial(webanno.read, source, source.name.rpartition(".")[0])))
            taken.add(id(source))
    return Gathered(documents, taken)


def _statuses(source: Source) -> dict[tuple[str, str], str]:
    """By document and person, from the project's own description."""
    try:
        project = json.loads(joined(source, source.blocks(), MAX_WHOLE))
        states = {(one["name"], one["user"]): one["state"] for one in project.get("annotation_documents") or []}
        states |= {(one["name"], _CURATOR): one["state"] for one in project.get("source_documents") or []}
        return {key: _STATUSES.get(state, DRAFT) for key, state in states.items()}
    except (UnreadableFile, ValueError, RecursionError, AttributeError, KeyError, TypeError):
        source.note(gettext_noop("project descriptions that could not be read, so that all work counts as finished"))
        return {}


def _read_people(
    sources: Sequence[Source], name: str, statuses: Mapping[tuple[str, str], str]
) -> Iterator[Record | Problem]:
    by_text: dict[str, dict[str, Record]] = defaultdict(dict)
    for source in sources:
        person = webanno.stem_of(source)
        # Someone who finished a document and marked nothing has reviewed it.
        is_plain = person == _UNTOUCHED or statuses.get((name, person)) == ACCEPTED
        options = replace(source.options, empty_is_reviewed=source.options.empty_is_reviewed or is_plain)
        try:
            for item in webanno.read(replace(source, options=options)):
                if isinstance(item, Problem):
                    yield item
                else:
                    by_text[item.text][str(item.id)] = item
        except UnreadableFile as error:
            yield error.problem
    for people in by_text.values():
        if len(by_text) == 1:
            yield _combined(sources[0], name, people, statuses)
        else:  # a folder of documents, which only has the name that INCEpTION's have
            yield from (replace(record, id=f"{name}/{record.id}"[-MAX_NAME:]) for record in people.values())


def _combined(source: Source, name: str, people: dict[str, Record], statuses: Mapping[tuple[str, str], str]) -> Record:
    """The gold is the curator's work or, with none, what everyone who finished agrees on."""
    first = next(iter(people.values()))
    record = Record(first.text, name[-MAX_NAME:], sentences=first.sentences, line=first.line)
    record.tokens = first.tokens if all(work.tokens == first.tokens for work in people.values()) else None
    offered = [span for work in people.values() for span in work.suggestions or []]
    for person, work in people.items():
        if person != _UNTOUCHED and work.spans is not None:
            status = statuses.get((name, person), ACCEPTED)
            source.note(
                gettext_noop("people's work that INCEpTION does not call finished, not accepted"), status != ACCEPTED
            )
            record.annotations.append(Layer(person, status, work.spans, work.pairs, work.reviewed, work.relations))
    accepted = [layer for layer in record.annotations if layer.status == ACCEPTED]
    deciding = [layer for layer in accepted if layer.annotator == _CURATOR] or accepted
    if len({frozenset([*layer.spans, *(layer.relations or []), *(layer.reviewed or [])]) for layer in deciding}) == 1:
        gold = deciding[-1]
        record.spans, record.pairs, record.relations = gold.spans, gold.pairs, gold.relations
        record.reviewed = gold.reviewed
    if _UNTOUCHED in people:  # the labels that the document came into the project with
        imported = [replace(span, attributes=()) for span in people[_UNTOUCHED].spans or []]
        source.note(
            gettext_noop("spans that a document had before anyone worked on it, not used"),
            len(imported) * bool(accepted),
        )
        offered += [] if accepted else imported
    record.suggestions = list(dict.fromkeys(offered)) or None
    return record
