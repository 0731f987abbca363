"""How each source of suggestions has done on accepted held-out work, and where it was wrong."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotator.models import Project, Suggestion
from annotator.queries.judged import Judged, judged
from annotator.queries.sample import newest_held_out
from annotator.queries.suggesters import MODELS_NAME
from annotator.shapes.suggesters import Intervals, Marks, ScoreRow, Slip, WrongPassage
from annotator.store.packing import unpack
from annotator.store.passages import PassageState
from annotator.store.roster import roster_of
from annotator.store.vocabulary import vocabulary_of
from models_ml.records import Range, Span, contains
from models_ml.suggesters.tallies import Estimate, Tally
from models_ml.suggesters.trust import MODEL

RULES, GLOSSARY = "rules", "glossary"
FEWEST = 10  # spans, below which a share of them is no score
PAIR = "pair"  # stands for the label in what is said of the rules
SLIPS = ("wrong", "missed")  # suggestions that people did not accept, and accepted spans that were not suggested
_BLOCK = 5000  # characters of a long document that count as one group
_FROM_MACHINES = (Suggestion.Source.MODEL, Suggestion.Source.SUGGESTER)


class Claim(NamedTuple):
    range: Range
    label: str  # its name
    full: Range | None = None  # of a pair, whose `range` is its abbreviation


class Compared(NamedTuple):
    state: PassageState
    suggested: set[Claim]
    gold: set[Claim]


@dataclass
class Standing:
    """One source's record."""

    key: str
    name: str
    kind: str
    assisted: bool = False
    passages: int = 0
    overall: Tally = field(default_factory=Tally)
    by_label: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    wrong: list[Compared] = field(default_factory=list)

    def count(self, state: PassageState, suggested: set[Claim], gold: set[Claim]) -> None:
        group, sides = (state.document, state.range[0] // _BLOCK), (suggested & gold, suggested, gold)
        self.passages += 1
        self.overall.add(group, *map(len, sides))
        counts = [Counter(claim.label for claim in side) for side in sides]
        for label in counts[1].keys() | counts[2].keys():
            self.by_label[label].add(group, *(own[label] for own in counts))
        if suggested != gold and not state.flags.open:  # whoever looks may yet be asked for an opinion of their own
            self.wrong.append(Compared(state, suggested, gold))

    def row(self) -> ScoreRow:
        labels = {} if self.key == RULES else {label: _marks(own) for label, own in sorted(self.by_label.items())}
        return ScoreRow(
            key=self.key,
            name=self.name,
            kind=self.kind,
            **_marks(self.overall),
            labels=labels,
            passages=self.passages,
            assisted=self.assisted,
            has_mistakes=bool(self.wrong),
        )

    def mistakes(self, label: str = "", only: str = "") -> list[WrongPassage]:
        """The newest passages first. `only` is one of `SLIPS`, if it is given."""

        def is_wanted(slip: Slip) -> bool:
            sides = {"wrong": [slip["suggested"]], "missed": [slip["accepted"]]}
            labels = sides.get(only, [slip["suggested"], slip["accepted"]])
            return label in labels if label else any(labels)

        found = ((one.state, list(filter(is_wanted, _slips(one)))) for one in self.wrong)
        return [
            WrongPassage(passage=state.id, start=state.range[0], text=state.text, slips=slips)
            for state, slips in found
            if slips
        ]


def _marks(tally: Tally) -> Marks:
    def percent(estimate: Estimate, is_enough: bool) -> tuple[float | None, list[float] | None]:
        value, *ends = (round(100 * part, 1) for part in estimate)
        return (value, ends) if is_enough else (None, None)

    right, suggested, gold = tally.total
    # A few guesses have a precision too, and its interval says how little that tells.
    precision = percent(tally.precision(), bool(suggested) and max(suggested, gold) >= FEWEST)
    recall, f1 = percent(tally.recall(), gold >= FEWEST), percent(tally.f1(), gold >= FEWEST)
    return Marks(
        precision=precision[0],
        recall=recall[0],
        f1=f1[0],
        intervals=Intervals(precision=precision[1], recall=recall[1], f1=f1[1]),
        right=right,
        suggested=suggested,
        support=gold,
    )


def _slips(compared: Compared) -> list[Slip]:
    """A span that has only the wrong label is one slip."""
    state, suggested, gold = compared
    missed, slips = sorted(gold - suggested), []
    for claim in sorted(suggested - gold):
        meant = next((one for one in missed if (one.range, one.full) == (claim.range, claim.full)), None)
        if meant:
            missed.remove(meant)
        slips.append(_slip(state, claim, claim.label, meant.label if meant else None))
    slips += [_slip(state, claim, None, claim.label) for claim in missed]
    return sorted(slips, key=lambda slip: (slip["start"], slip["end"]))


def _slip(state: PassageState, claim: Claim, suggested: str | None, accepted: str | None) -> Slip:
    text = state.text_at(claim.range)
    if claim.full and contains(state.range, claim.full):
        text = f"{state.text_at(claim.full)} ({text})"
    return Slip(start=claim.range[0], end=claim.range[1], text=text, suggested=suggested, accepted=accepted)


class Board:
    """Every source's record, counted as it is made."""

    def __init__(self, project: Project) -> None:
        self.project, suggesters = project, roster_of(project).every
        self._added = {listed.source: Standing(str(listed.id), listed.name, listed.kind) for listed in suggesters}
        self._model = Standing(MODEL, _(MODELS_NAME), MODEL)
        self._rules = Standing(RULES, _("Pair rules"), RULES, assisted=True)
        self._glossary = Standing(GLOSSARY, _("Glossary"), GLOSSARY, assisted=True)
        self.passages, self._any_seen = 0, False
        for passage in judged(project, newest_held_out(project), suggesters, whole_history=True):
            self.passages += 1
            self._count_spans(passage)
            self._count_pairs(passage.state)

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """By key."""
        model = [self._with_stored_scores(self._model)] if self.project.active_model_id else []
        return {one.key: one for one in (*self._added.values(), *model, self._rules, self._glossary)}

    def _count_spans(self, passage: Judged) -> None:
        state, names = passage.state, passage.state.vocabulary.names

        def claims(spans: Sequence[Span]) -> set[Claim]:
            known = (span for span in spans if span.label and span.label not in passage.unknown_labels)
            return {Claim(span.range, names[span.label or ""]) for span in known if contains(state.range, span.range)}

        gold, shown = claims(passage.gold), list(_shown(passage))
        seen = claims([span for spans in shown for span in spans if span.source in _FROM_MACHINES])
        offers = [(self._added[source], claims(spans)) for source, spans in passage.offers.items()]
        forecasts = [row for row in passage.stored if row.source == Suggestion.Source.FORECAST]
        if rows := [row for row in forecasts if row.model_version == self.project.active_model_id]:
            spans = [span for row in rows for span in passage.reader.with_present_keys(row.content)]
            offers.append((self._model, claims(spans)))
        for standing, suggested in offers:
            standing.count(state, suggested, gold)
            standing.assisted |= not seen.isdisjoint(suggested)
        self._any_seen |= bool(seen)
        if shown:  # as it was then, since the glossary has learned from this very passage by now
            self._glossary.count(state, claims([one for own in shown for one in own if one.source == GLOSSARY]), gold)

    def _count_pairs(self, state: PassageState) -> None:
        contents = [piece.content for piece in state.standing.gold()]
        if all(reviewed.pairs for content in contents for reviewed in content.coverage):
            found, gold = [row.named.pair for row in state.found], [pair for one in contents for pair in one.pairs]
            self._rules.count(
                state, *({Claim(one.abbreviation, PAIR, one.full) for one in own} for own in (found, gold))
            )

    def _with_stored_scores(self, model: Standing) -> Standing:
        """A version that was made active again, or that an earlier release trained, has only its training's counts."""
        version = None if model.passages else self.project.active_model
        if version and version.scores:
            names, confusion = vocabulary_of(self.project).present_names(version.label_ids), version.scores["confusion"]
            model.passages, model.assisted = version.scores["passages"], self._any_seen
            for label in names.keys() & version.scores["labels"].keys():
                suggested = sum(guesses.get(label, 0) for guesses in confusion.values())
                counts = confusion.get(label, {}).get(label, 0), suggested, version.scores["labels"][label]["support"]
                model.overall.add(None, *counts)
                model.by_label[names[label]].add(None, *counts)
        return model


def _shown(passage: Judged) -> Iterator[list[Span]]:
    """The suggestions that each person was shown here."""
    for stored in set(passage.state.shown.values()):
        if not (record := json.loads(stored))["hidden"]:
            yield passage.reader.with_present_keys(unpack(record))
