"""Where in a project the text of a record from outside stands."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from annotator.models import Document, Passage, Project
from annotator.queries.access import visible_documents, visible_passages
from models_ml.errors import BynameError
from models_ml.records import Range, Record
from models_ml.suggesters.spacing import Spacing, digest_of, unspaced

_PAGE = 500  # rows


class Place(NamedTuple):
    """A part of a record, and a stretch of a document that has the same text but for white space."""

    document: int
    source: Spacing  # of the record
    part: Range
    target: Spacing  # of the document, or of one of its passages
    start: int = 0  # of `target`, in the document
    skipped: int = 0  # characters of `target.unspaced` before the part

    @property
    def is_respaced(self) -> bool:
        start, end = self.moved(self.part)
        return self.source.text[slice(*self.part)].strip() != self.target.text[start - self.start : end - self.start]

    def moved(self, inside: Range) -> Range:
        """From the record to the document. The range must hold more than white space."""
        if self.source is self.target:
            return inside
        shift = self.skipped - self.source.without_spaces(self.part)[0]
        first, last = self.source.without_spaces(inside)
        start, end = self.target.with_spaces((first + shift, last + shift))
        return self.start + start, self.start + end


class Locator:
    def __init__(self, project: Project) -> None:
        self._documents = visible_documents(project)
        self._passages = visible_passages().filter(project=project)
        self._fetched: dict[str, tuple[int, Spacing]] = {}

    def fetch(self, records: Sequence[Record]) -> None:
        """Before `by_id` is asked about them."""
        keys = {str(record.id) for record in records if record.id is not None}
        keys |= {key.rpartition("#")[0] for key in keys if "#" in key}
        kept = {key: self._fetched[key] for key in keys & self._fetched.keys()}  # a book comes in many parts
        rows = self._documents.filter(key__in=keys - kept.keys()).values_list("key", "pk", "text")
        self._fetched = kept | {key: (pk, Spacing(text)) for key, pk, text in rows}

    def by_id(self, record: Record) -> Place:
        """An id may also be a document's with `#` and a number, as an export names a part of one."""
        key, source, whole = str(record.id), Spacing(record.text), (0, len(record.text))
        if key in self._fetched:
            document, target = self._fetched[key]
            if record.text == target.text:
                return Place(document, source, whole, source)
            place = Place(document, source, whole, target)
            if source.unspaced == target.unspaced or self._is_first_passages(place):
                return place
            raise BynameError(
                _(
                    "the document {key} has another text; the option by_text finds documents by their text instead"
                ).format(key=key)
            )
        name, _hash, number = key.rpartition("#")
        if name not in self._fetched or not number.isdecimal():
            raise BynameError(
                _(
                    "the project has no document with the id {key}; "
                    "the option by_text finds documents by their text instead"
                ).format(key=key)
            )
        document, target = self._fetched[name]
        skipped = target.without_spaces((int(number), 0))[0]
        if not target.unspaced.startswith(source.unspaced, skipped):
            skipped = target.unspaced.find(source.unspaced)
            if skipped < 0 or skipped != target.unspaced.rfind(source.unspaced):
                raise BynameError(
                    _("the document {name} does not have the text of {key} at exactly one place").format(
                        name=name, key=key
                    )
                )
        return Place(document, source, whole, target, skipped=skipped)

    def _is_first_passages(self, place: Place) -> bool:
        """A table names a document's first passage by the plain id, and the later ones with `#`."""
        if not place.target.unspaced.startswith(place.source.unspaced):
            return False
        return self._passages.filter(document=place.document, end=place.moved(place.part)[1]).exists()

    def by_text(self, record: Record) -> list[Place]:
        """Each document with its text; or else each passage with it, or with one of its sentences if all are found."""
        source, whole = Spacing(record.text), (0, len(record.text))
        if ids := self._document_ids.get(digest_of(record.text)):
            rows = self._documents.filter(pk__in=ids).values_list("pk", "text")
            return [Place(pk, source, whole, Spacing(text)) for pk, text in rows]
        for parts in ([whole], record.sentences or []):
            found = [self._passage_ids.get(digest_of(record.text[start:end]), []) for start, end in parts]
            if found and all(found):
                return [place for part, ids in zip(parts, found, strict=True) for place in self._in(ids, source, part)]
        raise BynameError(_("no document or passage of the project has its text"))

    def _in(self, passages: Sequence[int], source: Spacing, part: Range) -> Iterator[Place]:
        sought = unspaced(source.text[slice(*part)])
        for document, start, text in self._passages.filter(pk__in=passages).values_list("document", "start", "text"):
            if unspaced(text) == sought:  # it may have been joined or split meanwhile
                yield Place(document, source, part, Spacing(text), start)

    @cached_property
    def _document_ids(self) -> dict[bytes, list[int]]:
        return _ids_by_digest(self._documents)

    @cached_property
    def _passage_ids(self) -> dict[bytes, list[int]]:
        return _ids_by_digest(self._passages)


def _ids_by_digest(rows: QuerySet[Document] | QuerySet[Passage]) -> dict[bytes, list[int]]:
    ids, last = defaultdict(list), 0
    while page := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", "text")[:_PAGE]):
        for pk, text in page:
            ids[digest_of(text)].append(pk)
        last = page[-1][0]
    return ids
