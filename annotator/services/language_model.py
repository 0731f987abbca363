"""A language model as a suggester: its budget, and the answers that the project has paid for."""

import hashlib
import json
import time
from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop, ngettext

from annotator.models import Document
from annotator.models.language_model import PaidAnswer, Spending
from annotator.queries.guidelines import label_guidelines
from annotator.queries.language_model import endpoint_now, examples_of
from annotator.services.outside import SlowFinder
from annotator.shapes.jobs import Upload
from annotator.store import editions
from annotator.store.editions import Text
from annotator.store.locks import writing
from annotator.store.vocabulary import Vocabulary, vocabulary_now
from models_ml import report_keys
from models_ml.content import Content
from models_ml.errors import BynameError
from models_ml.records import Span
from models_ml.suggesters.chat import Chat, Failed, Unavailable
from models_ml.suggesters.examples import Examples
from models_ml.suggesters.language_model import CUT_SHORT, MALFORMED, REFUSED, TOKENS, Prompt, ask
from models_ml.suggesters.quotes import NOT_FOUND, UNKNOWN_LABEL

LONGEST_PASSAGE = 8000  # characters
UNUSABLE_IN_A_ROW = 10  # replies, after which the rest of the budget is kept
REUSED, TOO_LONG, FAILED = "reused", "too_long", "failed"
NOTES = {
    NOT_FOUND: gettext_noop("answers whose text could not be placed in the passage, left out"),
    UNKNOWN_LABEL: gettext_noop("answers with a label that was not asked for, left out"),
    CUT_SHORT: gettext_noop("replies that were cut short"),
    MALFORMED: gettext_noop("passages whose reply held no answer, not read"),
    REFUSED: gettext_noop("passages that the server refused or answered at too great a length, not read"),
    FAILED: gettext_noop("passages on which the server failed at every try, not read"),
    TOO_LONG: report_keys.TOO_LONG_TO_SEND.format(most=LONGEST_PASSAGE),
    REUSED: gettext_noop("passages whose answer was already paid for"),
}


class _Stopped(BynameError):
    """It is to send nothing more until a manager replaces it."""


class LanguageModelFinder(SlowFinder):
    """The edition's settings also hold what each job passes on to the next.

    That is the parts of a request that the server has `refused`, how many replies in a row were `unusable`, and whether
    it `failed` on the last passage.
    """

    batch = 1

    def prepare(self, files: Sequence[Upload]) -> Collection[str]:
        self.report["used"] = {"model": [self.edition.settings["model"]], "host": [self.edition.settings["host"]]}
        self.edition.label_ids = {name: int(key) for name, key in self._vocabulary.keys.items()}
        for page in editions.pages_of(set(self._paid().values_list("document", flat=True))):
            self._take_over(page)
        return self.edition.label_ids

    def _take_over(self, texts: Sequence[Text]) -> None:
        """What earlier jobs bought. Many of these passages have left the queue, but its scores rest on them."""
        questions = [self._question(text) for text in texts]
        paid = {answer.question: answer for answer in self._paid().filter(question__in=questions)}
        rows = []
        for text, question in zip(texts, questions, strict=True):
            if answer := paid.get(question):
                spans = self._spans_of(text, answer, str)
                rows.append((text, Content() if spans is None else editions.content_for(text, spans, is_marked=True)))
                self.report["passages"] = self.report.get("passages", 0) + (spans is not None)
                self.report["spans"] = self.report.get("spans", 0) + len(spans or ())
        self.notes[NOTES[REUSED]] += len(rows)
        with self.attempt.writing_a_batch():
            editions.write(self.edition.pk, rows)

    def find(self, texts: Sequence[Text]) -> list[list[Span] | None]:
        return [self._read(text) for text in texts]

    def _read(self, text: Text) -> list[Span] | None:
        try:
            spans = self._spans_of(text, self._answer_about(text), self._names.__getitem__)
        except (_Stopped, Unavailable) as error:
            if not (self.edition.suggester_id or self.report.get("passages")):
                raise  # there is nothing to show, and any suggester of that name stays
            if isinstance(error, Unavailable):
                self.pause(str(error), error.seconds)
            else:
                self.report["stopped"] = str(error)
            return None
        if spans is None:
            self.given_up.add(text.id)
        return spans

    def _spans_of(self, text: Text, answer: PaidAnswer, label_of: Callable[[int], str]) -> list[Span] | None:
        self.notes.update({NOTES[code]: count for code, count in answer.counts.items()})
        if answer.spans is None:
            return None
        return [Span(text.start + start, text.start + end, label_of(pk)) for start, end, pk in answer.spans]

    def _answer_about(self, text: Text) -> PaidAnswer:
        if len(text.text) > LONGEST_PASSAGE:
            return PaidAnswer(spans=None, counts={TOO_LONG: 1})
        if answer := self._paid().filter(question=self._question(text)).first():
            self.notes[NOTES[REUSED]] += 1
            return answer
        try:
            return self._buy(text)
        except Failed:  # one such passage must not hold up the rest, but two in a row point to the server
            is_second = self.edition.settings.get("failed", False)
            with self.attempt.writing():
                self._pass_on(failed=not is_second)
            if is_second:
                raise
            return PaidAnswer(spans=None, counts={FAILED: 1})

    def _pass_on(self, **learned: object) -> None:
        """Hold the project first."""
        self.edition.settings.update(learned)
        self.project.editions.filter(pk=self.edition.pk).update(settings=self.edition.settings)

    def _question(self, text: Text) -> str:
        """Without the examples, which change with every save."""
        model, guidelines = self.edition.settings["model"], self.project.guidelines.split()
        guidelines += [f"{self._label_ids[name]}: {text}" for name, text in self._label_guidelines.items()]
        asked = json.dumps([model, sorted(self._label_ids.values()), guidelines, text.text])
        return hashlib.sha256(asked.encode()).hexdigest()

    def _paid(self) -> QuerySet[PaidAnswer]:
        answers, since = PaidAnswer.objects.filter(project=self.project), self.edition.settings.get("since")
        return answers.filter(received__gte=since) if since else answers

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return vocabulary_now(self.project.pk)

    @cached_property
    def _label_ids(self) -> dict[str, int]:
        """Those of its labels that are left, as people now call them. It is asked in those words."""
        names = self._vocabulary.present_names(self.edition.label_ids).values()
        return {name: int(self._vocabulary.keys[name]) for name in names}

    @cached_property
    def _names(self) -> dict[int, str]:
        """For each of `_label_ids`, what the edition calls it or one that was merged into it."""
        present = self._vocabulary.present_names(self.edition.label_ids)
        return {self._label_ids[name]: own for own, name in present.items()}

    @cached_property
    def _label_guidelines(self) -> dict[str, str]:
        return {name: text for name, text in label_guidelines(self.project).items() if name in self._label_ids}

    @cached_property
    def _prompt(self) -> Prompt:
        shown = self.edition.settings["examples"]
        examples = Examples(examples_of(self.project, self._label_ids) if shown else ())
        return Prompt(list(self._label_ids), self.project.guidelines, examples, shown, self._label_guidelines)

    @cached_property
    def _chat(self) -> Chat:
        own = self.edition.settings
        try:
            endpoint = endpoint_now()
        except BynameError as error:
            raise Unavailable(str(error)) from None
        if (endpoint.host, endpoint.model) != (own["host"], own["model"]):
            raise _Stopped(
                _(
                    "It was turned on for {model} at {host}, and the worker is now set to {new_model} at {new_host}. "
                    "Replace it to send text there."
                ).format(model=own["model"], host=own["host"], new_model=endpoint.model, new_host=endpoint.host)
            )
        return Chat(endpoint, self._spend, self._wait, own.get("refused", ()))

    def _buy(self, text: Text) -> PaidAnswer:
        """The answer is kept even if the job has been cancelled meanwhile."""
        project, unusable = self.project, self.edition.settings.get("unusable", 0)
        if not self._label_ids:
            raise _Stopped(_("All of its labels have been deleted."))
        if unusable >= UNUSABLE_IN_A_ROW:
            raise _Stopped(
                _("{count} replies in a row could not be used, so no more are bought until it is replaced.").format(
                    count=UNUSABLE_IN_A_ROW
                )
            )
        spans, counts = ask(self._chat, self._prompt, text.text)
        tokens = counts.pop(TOKENS, 0)
        stored = [[span.start, span.end, self._label_ids[span.label or ""]] for span in spans or ()]
        fields = {
            "document_id": text.document,
            "spans": None if spans is None else stored,
            "counts": dict(counts),
            "received": timezone.now(),
        }
        with writing(project.pk):
            Spending.objects.filter(project=project).update(tokens=F("tokens") + tokens)
            self._pass_on(
                refused=sorted(self._chat.refused), unusable=unusable + 1 if spans is None else 0, failed=False
            )
            if Document.objects.filter(pk=text.document).exists():
                PaidAnswer.objects.update_or_create(project=project, question=self._question(text), defaults=fields)
        return PaidAnswer(**fields)

    def _spend(self) -> None:
        budget = min(self.edition.settings["budget"], settings.LLM_BUDGET)
        with self.attempt.writing():
            Spending.objects.get_or_create(project=self.project)
            left = Spending.objects.filter(project=self.project, requests__lt=budget)
            if not left.update(requests=F("requests") + 1):
                raise _Stopped(
                    ngettext(
                        "The budget of {count:,} request is used up. Replace the suggester to set a larger one.",
                        "The budget of {count:,} requests is used up. Replace the suggester to set a larger one.",
                        budget,
                    ).format(count=budget)
                )

    def _wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.attempt.report(gettext_noop("Waiting for the language model"), self.attempt.job.progress)
            time.sleep(min(left, 0.5))
