"""Entities that may be one, but are too risky to merge unasked.

No rule compares every two entities. Each either files them under some letters and pairs the few most mentioned in each
file, or sorts them and compares neighbours.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import token_sort_ratio

from models_ml.entities import companies
from models_ml.entities.people import short_personal_names
from models_ml.entities.readings import LONGEST_NAME, Reading, reading_of
from models_ml.entities.spelling import initials_of, letters_of
from models_ml.entities.terms import stem
from models_ml.entities.vocabulary import CLASSIFIERS, Kind, kind_of
from models_ml.pairs.words import FUNCTION
from models_ml.report_keys import in_words
from models_ml.text import HAN
from models_ml.wording import gettext_noop

_FEW = 3  # partners of one entity by one rule
_MOST_ALIASES = 10
_MOST_WORDS = 12
_ALIKE = 70  # of 100, for two full names that have one abbreviation

_OTHER_LABEL = gettext_noop("They have the same name, labelled {label} and {other}.")
_SHORT_FOR = gettext_noop("“{short}” may be short for “{full}”.")
_SHORT_FOR_SEVERAL = gettext_noop("“{short}” may be short for “{full}”. It fits {count:,} names.")
_INITIALS = gettext_noop("“{short}” spells the initials of “{full}”.")
_ALSO_CALLED = gettext_noop("“{full}” is also called “{short}”.")


@dataclass(frozen=True, slots=True)
class Known:
    """An entity as a register has it."""

    id: int
    names: Sequence[str]  # its name, then its aliases, the commonest first
    label: str | None = None  # its name
    concept: str | None = None
    mentions: int = 1


@dataclass(frozen=True, slots=True)
class Duplicate:
    one: int  # the entity with more mentions
    other: int
    reason: str  # an English sentence, which can be stored. `reason_in_words` gives it to show
    likelihood: float  # for ordering only


class _Read(NamedTuple):
    known: Known
    name: str
    reading: Reading
    letters: str


_Match = tuple[_Read, _Read, str, float]


def reason_in_words(reason: str) -> str:
    return in_words(reason, (_OTHER_LABEL, _SHORT_FOR_SEVERAL, _SHORT_FOR, _INITIALS, _ALSO_CALLED))


def likely_duplicates(entities: Iterable[Known]) -> list[Duplicate]:
    """The likeliest first, and each two entities once. Two with different concepts are never offered."""
    ranked = sorted(entities, key=lambda known: (-known.mentions, known.id))
    read = list(filter(None, map(_read, ranked)))
    best: dict[tuple[int, int], tuple[Duplicate, int]] = {}
    for rule in (_same_letters, _same_words, _misspelt, _short_names, _initials, _same_abbreviation):
        for first, second, reason, likelihood in rule(read):
            one, other = sorted((first.known, second.known), key=lambda known: (-known.mentions, known.id))
            if one is other or (one.concept and other.concept and one.concept != other.concept):
                continue
            if (ids := (one.id, other.id)) not in best or best[ids][0].likelihood < likelihood:
                best[ids] = Duplicate(*ids, reason, likelihood), other.mentions
    return [found for found, _ in sorted(best.values(), key=lambda one: (-one[0].likelihood, -one[1]))]


def _read(known: Known) -> _Read | None:
    if not known.names or not known.names[0].strip() or len(known.names[0]) > LONGEST_NAME:
        return None
    reading = reading_of(known.names[0], known.label or "", kind_of(known.label))
    if reading.is_generic or len(reading.words) > _MOST_WORDS:
        return None
    return _Read(known, known.names[0], reading, letters_of(reading.words))


def _filed_together(read: Sequence[_Read], files_of: Callable[[_Read], Iterable[str]]) -> Iterator[tuple[_Read, _Read]]:
    files: dict[str, list[_Read]] = defaultdict(list)
    for one in read:
        for file in files_of(one):
            yield from ((earlier, one) for earlier in files[file])
            if len(files[file]) < _FEW:
                files[file].append(one)


def _standing_for(read: Sequence[_Read], forms_of: Callable[[_Read], set[str]]) -> Iterator[tuple[_Read, _Read, int]]:
    """Each short name with a full one of its label that has its letters as a form, and how many such there are."""
    wanted = {(one.known.label, one.letters) for one in read}
    offered = defaultdict(list)
    for full in read:
        for form in forms_of(full) - {full.letters}:
            if (full.known.label, form) in wanted:
                offered[full.known.label, form].append(full)
    for short in read:
        fulls = offered.get((short.known.label, short.letters), [])
        yield from ((short, full, len(fulls)) for full in fulls[:_FEW])


def _same_letters(read: Sequence[_Read]) -> Iterator[_Match]:
    for one, other in _filed_together(read, lambda one: [one.letters]):
        forms, kinds = (one.reading.form, other.reading.form), {one.reading.kind, other.reading.kind}
        if one.known.label != other.known.label:
            reason = _OTHER_LABEL.format(label=one.known.label, other=other.known.label)
            yield one, other, reason, 0.25 if len(kinds - {Kind.OTHER}) > 1 else 0.55
        elif forms[0] != forms[1]:
            yield one, other, gettext_noop("The names differ only in their legal form."), 0.45 if all(forms) else 0.7
        elif len(one.letters) > 1:  # 张 is a great many people
            yield one, other, gettext_noop("They have the same name."), 0.3 if len(one.reading.words) == 1 else 0.7


def _same_words(read: Sequence[_Read]) -> Iterator[_Match]:
    def sorted_words(one: _Read) -> list[str]:
        own = [stem(word) for word in one.reading.words if word not in FUNCTION or len(word) == 1]
        if HAN.match(one.letters) or any(map(str.isdigit, own[:-1])):
            return []
        own = own[:-1] if one.reading.is_term and len(own) > 1 and own[-1] in CLASSIFIERS else own
        return [" ".join(["" if one.reading.is_term else one.reading.label, *sorted(own)])] if own else []

    for one, other in _filed_together(read, sorted_words):
        if one.letters != other.letters and one.known.label == other.known.label:
            yield (
                one,
                other,
                gettext_noop("The names have the same words, apart from their order, endings or a general word."),
                0.6,
            )


def _misspelt(read: Sequence[_Read]) -> Iterator[_Match]:
    """A slip late in a name leaves it next to the right one in the alphabet, and an early one when read backwards."""
    # One Han character makes another name, and not a slip.
    long_enough = [one for one in read if len(one.letters) >= 7 and not HAN.search(one.letters)]
    for direction in (1, -1):
        ordered = sorted(long_enough, key=lambda one: (one.reading.label, one.letters[::direction]))
        for index, one in enumerate(ordered):
            for other in ordered[index + 1 : index + 1 + _FEW]:
                if OSA.distance(one.letters, other.letters, score_cutoff=1) == 1 and _may_be_a_slip(one, other):
                    yield (
                        one,
                        other,
                        gettext_noop("The names differ by one letter."),
                        0.65 if len(one.letters) > 9 else 0.4,
                    )


def _may_be_a_slip(one: _Read, other: _Read) -> bool:
    """A number or a lone letter is there to tell two apart: Fund II and Fund III, hepatitis B and C."""
    differing = set(one.reading.words) ^ set(other.reading.words)
    tells_apart = any(word.isnumeric() or len(word) == 1 for word in differing)
    return one.known.label == other.known.label and not tells_apart


def _short_names(read: Sequence[_Read]) -> Iterator[_Match]:
    for short, full, rivals in _standing_for(read, _short_forms):
        if not short.reading.form and not short.reading.is_term:
            wording = _SHORT_FOR_SEVERAL if rivals > 1 else _SHORT_FOR
            yield short, full, wording.format(short=short.name, full=full.name, count=rivals), 0.2 + 0.55 / rivals


def _short_forms(full: _Read) -> set[str]:
    words = full.reading.words
    if full.reading.kind is Kind.PERSON:
        # Across documents, a given name alone says nothing.
        return {letters_of(part) for part in short_personal_names(words) if part[-1] == words[-1]}
    if full.reading.kind is not Kind.ORGANISATION and not full.reading.form:
        return set()
    return {
        letters_of(kept)
        for kept, dropped in companies.beginnings(words)
        if companies.are_trades(dropped) or (full.reading.form and not companies.names_another(kept, dropped))
    }


def _initials(read: Sequence[_Read]) -> Iterator[_Match]:
    def initials(full: _Read) -> set[str]:
        return set() if full.reading.kind is Kind.PERSON else initials_of(full.reading.words)

    for short, full, rivals in _standing_for(read, initials):
        # In a large register, two letters spell something by chance.
        if short.reading.is_acronym and rivals <= (_FEW if len(short.letters) > 2 else 1):
            likelihood = min(0.8, 0.2 * len(short.letters)) / rivals
            yield short, full, _INITIALS.format(short=short.name, full=full.name), likelihood


def _same_abbreviation(read: Sequence[_Read]) -> Iterator[_Match]:
    def acronyms(one: _Read) -> set[str]:
        readings = (reading_of(name, "", Kind.OTHER) for name in one.known.names[:_MOST_ALIASES] if len(name) < 12)
        return {letters_of(reading.words) for reading in readings if reading.is_acronym}

    for one, other in _filed_together([one for one in read if one.reading.kind is not Kind.PERSON], acronyms):
        if one.letters == other.letters:
            continue
        if one.reading.is_acronym != other.reading.is_acronym:
            short, full = (one, other) if one.reading.is_acronym else (other, one)
            yield short, full, _ALSO_CALLED.format(full=full.name, short=short.name), 0.5
        elif token_sort_ratio(" ".join(one.reading.words), " ".join(other.reading.words)) >= _ALIKE:
            yield one, other, gettext_noop("They have similar names and the same abbreviation."), 0.6
