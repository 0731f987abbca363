"""A suggester's job: it reads passages, and its suggestions show all at once or not at all."""

import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from django.db.models import Sum
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.models import ChangeSet
from annotator.models.suggesters import Edition, Suggester
from annotator.queries.sample import about_to_be_seen, newest_held_out, unread_by
from annotator.services.activity import log
from annotator.services.finders import KINDS, Finder, Reach
from annotator.services.jobs import Attempt
from annotator.services.labels import check_room
from annotator.services.suggesters import clear_editions, follow_change, is_behind, note_change, read_on
from annotator.shapes.suggester_reports import SuggesterReport
from annotator.shapes.suggesters import MatchingJob
from annotator.store import editions, labels, roster
from annotator.store.editions import Text
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import Content
from models_ml.errors import BynameError
from models_ml.records import Span, check_name, contains
from models_ml.relations import renamed

HELD_OUT = 200  # accepted passages on which a costly suggester is scored
NAMED = 20  # labels in a message or a report
OUTSIDE = gettext_noop("spans that are not inside one passage, left out")


def run_matching(attempt: Attempt) -> None:
    job, project = attempt.options(MatchingJob), attempt.job.project
    if job.edition is None:
        _make(attempt, job)
    elif edition := project.editions.filter(pk=job.edition, suggester__enabled=True).first():
        Reading(attempt, edition).finish()
    else:
        attempt.finish(SuggesterReport(stopped=_("The suggester has been replaced, switched off or deleted.")))
    follow_change(project)
    clear_editions(project)


def match_import(attempt: Attempt, change: ChangeSet) -> None:
    """Matching is quick, so an import's documents have their matches from the moment that they show."""
    if roster.roster_now(change.project).enabled:
        for edition in change.project.editions.filter(suggester__enabled=True, kind__in=Suggester.MATCHING):
            # One that fails is left behind. The job that is then started for it says why.
            with suppress(BynameError, FileNotFoundError):
                Reading(attempt, edition).read(hidden_import=change.pk)


def _make(attempt: Attempt, job: MatchingJob) -> None:
    with attempt.writing():
        attempt.job.editions.update(job=None)  # an earlier attempt's
        edition = attempt.job.editions.create(project=attempt.job.project, kind=job.kind, settings=job.settings)
    reading = Reading(attempt, edition)
    attempt.report(gettext_noop("Preparing"), 0)
    try:
        names = reading.finder.prepare(job.files)
    finally:  # so that its file is cleared away with it, and the report says what was wrong
        Edition.objects.filter(pk=edition.pk).update(settings=edition.settings, file=edition.file)
        attempt.keep(reading.finder.report, "")
    _give_labels(reading, names, job.add_labels)
    reading.finish(show_as=job.suggester)


def _give_labels(reading: "Reading", names: Collection[str], add: bool) -> None:
    """A name that the project lacks is more often a slip than a new label, unless the project has none yet."""
    project, edition = reading.project, reading.edition
    with reading.attempt.writing():
        vocabulary = vocabulary_now(project.pk)
        keys = {name: vocabulary.key_for(name, {}) for name in names}
        edition.label_ids = {name: int(key) for name, key in keys.items() if key}
        missing = [name for name, key in keys.items() if not key]
        if missing and (add or not vocabulary.keys):
            check_room(project, len(missing))
            hidden = labels.add_hidden(project, [check_name(gettext_noop("A label"), name) for name in missing])
            edition.label_ids, edition.hidden_labels, missing = edition.label_ids | hidden, list(hidden.values()), []
        if missing and not edition.label_ids:
            raise BynameError(
                _("The project has none of its labels: {labels}.").format(labels=", ".join(missing[:NAMED]))
            )
        reading.finder.report["labels_missing"] = missing[:NAMED]
        edition.save(update_fields=["label_ids", "hidden_labels"])


class Reading:
    """One job's pass over what an edition has yet to read."""

    def __init__(self, attempt: Attempt, edition: Edition) -> None:
        self.attempt, self.edition, self.project = attempt, edition, attempt.job.project
        self.reach = KINDS[edition.kind].reach
        self.finder: Finder = import_string(KINDS[edition.kind].finder)(attempt, edition)
        self._done, self._total = 0, 1  # passages
        self._is_wanted = True  # until it is replaced, switched off or deleted
        self._needs_another_turn = False

    @property
    def _has_stopped(self) -> bool:
        return not self._is_wanted or "stopped" in self.finder.report or "paused" in self.finder.report

    def finish(self, show_as: str | None = None) -> None:
        """An import that shows meanwhile is either read here, or finds this job ended and starts another."""
        self.read()
        while not self._end(show_as):
            self.read()

    def read(self, hidden_import: int | None = None) -> None:
        if self.reach is Reach.HEAD:
            self._read_the_head()
            return
        imports = self.project.change_sets.filter(complete=True, kind=ChangeSet.Kind.IMPORT)
        self._total = imports.aggregate(passages=Sum("passage_count", default=0))["passages"]
        if self.reach is Reach.GIVEN:
            self._read_pages(editions.pages_of(self.finder.documents()))
            return
        while documents := editions.documents_after(self.project.pk, self.edition.read_up_to, hidden_import):
            if not self._read_pages(editions.pages_of(documents)):
                return
            self.edition.read_up_to = documents[-1]
            with self.attempt.writing_a_batch():
                self._save()
                if self.edition.suggester_id:
                    roster.restamp(self.project)

    def _read_the_head(self) -> None:
        finder, ends = self.finder, time.monotonic() + self.finder.seconds
        urgent = [*about_to_be_seen(self.project), *newest_held_out(self.project, HELD_OUT)]
        urgent = editions.unread_among(self.edition.pk, list(dict.fromkeys(urgent)))
        ids = list(dict.fromkeys([*urgent, *unread_by(self.edition, finder.further)]))
        self._total = len(ids)
        for first in range(0, len(ids), finder.batch):
            if first and time.monotonic() > ends:
                self._needs_another_turn = first < len(urgent)
                return
            if not self._read_pages([editions.texts_by_id(ids[first : first + finder.batch])]):
                return

    def _read_pages(self, pages: Iterable[Sequence[Text]]) -> bool:
        """False if it has stopped short."""
        for batch in (batch for page in pages for batch in editions.in_batches(page, self.finder.batch)):
            if self._has_stopped:
                return False
            self.attempt.report(gettext_noop("Reading passages"), 100 * min(1, self._done / max(1, self._total)))
            self._read(batch)
            self._done += len(batch)
        return True

    def _read(self, texts: Sequence[Text]) -> None:
        report, is_marked = self.finder.report, self.reach is not Reach.EVERY
        found = [
            (text, self._content_for(text, spans, is_marked))
            for text, spans in zip(texts, self.finder.find(texts), strict=True)
            if spans is not None
        ]
        report["passages"] = report.get("passages", 0) + len(found)
        report["spans"] = report.get("spans", 0) + sum(len(content.spans) for _, content in found)
        rows = [(text, content) for text, content in found if content.spans or is_marked]
        rows += [(text, Content()) for text in texts if text.id in self.finder.given_up]
        with self.attempt.writing_a_batch():
            self._save()
            if self._is_wanted:
                editions.write(self.edition.pk, rows)

    def _content_for(self, text: Text, spans: Sequence[Span], is_marked: bool) -> Content:
        content = editions.content_for(text, self._stored(text, spans), is_marked)
        if relations := self.finder.relations_in(text):
            keys = {name: str(pk) for name, pk in self.edition.label_ids.items()}
            return content.with_relations(renamed(relations, keys), ())
        return content

    def _stored(self, text: Text, spans: Sequence[Span]) -> list[Span]:
        ids, stored = self.edition.label_ids, []
        for span in spans:
            if not contains(text.range, span.range):
                self.finder.notes[OUTSIDE] += 1
            elif span.label in ids:
                key = str(ids[span.label])
                kept = Span(*span.range, key, span.role, span.concept, span.full_name, span.confidence)
                if span.attributes:
                    kept = replace(kept, attributes=span.attributes, attribute_confidences=span.attribute_confidences)
                stored.append(kept)
        return stored

    def _save(self) -> None:
        """Hold the project first."""
        edition, self.finder.report["notes"] = self.edition, dict(+self.finder.notes)
        own = Edition.objects.filter(pk=edition.pk)
        if edition.suggester_id:
            own = own.filter(suggester__enabled=True)
        if self._is_wanted:
            saved = own.update(report=self.finder.report, read_up_to=edition.read_up_to)
            self._is_wanted = bool(saved)

    def _end(self, show_as: str | None) -> bool:
        report, edition = self.finder.report, self.edition
        report.setdefault("passages", 0)
        report.setdefault("spans", 0)
        with self.attempt.writing():
            if not self._has_stopped and is_behind(edition):
                return False
            if show_as is not None:
                self._show(show_as)
            self._save()
            self.attempt.finish(report)
            if self._needs_another_turn and not self._has_stopped:
                read_on(edition)
        return True

    def _show(self, name: str) -> None:
        """Hold the project first."""
        project, edition, job = self.project, self.edition, self.attempt.job
        suggester, is_new = Suggester.objects.update_or_create(project=project, name=name, defaults={"enabled": True})
        before = Edition.objects.filter(suggester=suggester)
        if before.filter(job__gt=job.pk).exists():
            raise BynameError(_("A later request has replaced {name} meanwhile, and that one stays.").format(name=name))
        before.update(suggester=None)
        hidden = {label: pk for label, pk in edition.label_ids.items() if pk in edition.hidden_labels}
        self.finder.report["labels_added"] = list(labels.show(project, hidden)) if hidden else []
        self.finder.report["suggester"] = suggester.pk
        edition.suggester, edition.hidden_labels = suggester, []
        edition.save(update_fields=["suggester", "hidden_labels"])
        note_change(project, edition.kind)
        log(project, job.author, "suggester-added" if is_new else "suggester-replaced", {"name": name})
