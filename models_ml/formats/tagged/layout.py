"""Which column holds the tokens, which the tags, and which the borders of sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby, pairwise

from models_ml.formats.source import Source
from models_ml.formats.tagged import conllu
from models_ml.formats.tagged.sample import (
    DOCUMENT_NAME,
    OTHER_TAGS_NAME,
    SENTENCE_NAME,
    TAG_NAME,
    TOKEN_NAMES,
    Sample,
    plain,
)
from models_ml.formats.tagged.styles import BARE, PREFIXED, Style, are_chunks, are_parts_of_speech, style_of
from models_ml.records import Span
from models_ml.tags import OUTSIDE, to_spans
from models_ml.wording import gettext

_DIGITS = re.compile(r"\d+")
_GUESSES_NAME = re.compile(r"pred|guess")


@dataclass
class Layout:
    """Columns are counted from 0."""

    sample: Sample
    token: int
    tags: dict[int, Style]  # the outermost first
    index: int | None  # numbers the tokens of each sentence
    sentence: list[int]  # each changes, or is filled, where a sentence starts
    document: int | None

    @property
    def is_classic(self) -> bool:
        """A token first and a tag such as B-ORG last, as in the CoNLL shared tasks."""
        only_borders_are_gaps = self.index is None and self.document is None and not self.sentence
        last = self.tags.get(self.sample.grid.width - 1)
        return not self.token and len(self.tags) == 1 and bool(last and last.kind == PREFIXED) and only_borders_are_gaps

    @cached_property
    def numbers_anew(self) -> bool:
        """Whether the tokens' numbers start again, and so are not those of the file's rows."""
        numbers = () if self.index is None else self.sample.columns[self.index]
        return numbers.count("1") > 1 or numbers.count("0") > 1

    def further(self) -> list[int]:
        """The columns that stay with each token."""
        used = {self.token, self.index, self.document, self.sample.misc, *self.tags, *self.sentence}
        width = self.sample.grid.width
        return [at for at in range(width) if at not in used and (any(self.sample.columns[at]) or self.token < at)]


def guess(source: Source, sample: Sample) -> Layout:
    """By the file alone. It has every column that may hold entities, or none."""
    tags = _tag_columns(source, sample)
    return _around(sample, _token_column(sample, tags), tags)


def settle(source: Source, sample: Sample) -> Layout:
    """As the options say. It asks where several columns tag the same things."""
    options = source.options
    token = _chosen(source, sample, options.token_column) if options.token_column else None
    tags = {}
    for name in (part for given in options.tag_columns for part in given.split(",") if part.strip()):
        at = _chosen(source, sample, name)
        if at == token or not (style := style_of(Counter(sample.columns[at]), options.tag_names, trusted=True)):
            found = ", ".join(f"{value!r:.20}" for value, _ in Counter(sample.columns[at]).most_common(3))
            cause = gettext(
                "column {name} holds {found}, which are not tags such as O and B-ORG; if they are numbers, give "
                "their names in order as tag_names"
            ).format(name=sample.names[at], found=found)
            raise source.unreadable(None, cause)
        tags[at] = style
    if tags:
        return _around(sample, _token_column(sample, tags) if token is None else token, tags)
    tags = {at: style for at, style in _tag_columns(source, sample).items() if at != token}
    token = _token_column(sample, tags) if token is None else token
    return _around(sample, token, _without_rivals(source, sample, token, tags))


def _chosen(source: Source, sample: Sample, name: str) -> int:
    name = name.strip()
    if name.isdecimal() and len(name) < 5 and 0 < int(name) <= sample.grid.width:
        at = int(name) - 1
    elif plain(name) and plain(name) in sample.headings:
        at = sample.headings.index(plain(name))
    else:
        raise source.unreadable(
            None,
            gettext("it has no column {name!r:.60}; its columns are {names}").format(
                name=name, names=", ".join(sample.names)
            ),
        )
    return sample.grid.width if at == sample.misc and sample.keys else at


def _tag_columns(source: Source, sample: Sample) -> dict[int, Style]:
    keys = [at for at, key in enumerate(sample.keys, sample.grid.width) if conllu.TAG_KEY.fullmatch(key)]
    trusted = {*sample.named(TAG_NAME), *keys}
    # Any column of numbers could be taken for numbered tags, so only a heading or the last place says that it is one.
    numbered = trusted or {sample.grid.width - 1}
    found = {}
    for at, values in enumerate(sample.columns):
        is_token = sample.headings[at] in TOKEN_NAMES or (at == 0 and sample.grid.ends_in_tag)
        names = source.options.tag_names if at in numbered else ()
        is_late_key = at >= sample.grid.width and not any(values)
        if (
            not is_token
            and at != sample.misc
            and (style := style_of(Counter(values), names, at in trusted or is_late_key))
        ):
            found[at] = style
    # With no word outside every entity, bare labels are a list of terms, or the classes of a table's rows.
    found = {at: one for at, one in found.items() if one.kind != BARE or one.outside & set(sample.columns[at])}
    if len(found) == len(sample.columns):
        del found[0]
    others = sample.named(OTHER_TAGS_NAME)
    found = {
        at: style for at, style in found.items() if at not in others and not are_chunks(sample.columns[at])
    } or found
    filled = [at for at, style in found.items() if _spans(sample, at, style)]
    if not filled:
        return dict(list(found.items())[-1:]) if sample.grid.ends_in_tag and not _counts(sample.columns[0]) else found
    plainest = [at for at in filled if found[at].kind == PREFIXED or at in trusted]
    if not plainest and sample.grid.ends_in_tag and (sample.has_docstart or max(found) in trusted):
        return {max(found): found[max(found)]}
    filled = plainest or filled
    sparse = [at for at in filled if not _covers_all(sample, at, found[at])] or filled
    # A column of nothing but O may have inner spans further on. Before the tags, it only stands in for chunks.
    return {
        at: style for at, style in found.items() if at in sparse or (at > sparse[0] and not _spans(sample, at, style))
    }


def _covers_all(sample: Sample, at: int, style: Style) -> bool:
    """As phrases and word borders do, and entities do not."""
    values = sample.columns[at]
    return len(values) >= 30 and sum(style.tags(value) == (OUTSIDE,) for value in values) < 0.2 * len(values)


def _spans(sample: Sample, at: int, style: Style) -> list[Span]:
    tags = [(style.tags(value) or (OUTSIDE,))[0] for value in sample.columns[at]]
    return to_spans([(row, row + 1) for row in range(len(tags))], tags)


def _without_rivals(source: Source, sample: Sample, token: int, tags: dict[int, Style]) -> dict[int, Style]:
    spans = {at: set(_spans(sample, at, style)) for at, style in tags.items()} if len(tags) > 1 else {}
    has_guesses = any(_GUESSES_NAME.search(sample.headings[at]) for at in spans)
    if not has_guesses and not any(_are_rivals(*pair) for pair in combinations(spans.values(), 2)):
        return tags
    last = max(tags)
    is_released = token == 0 and last == sample.grid.width - 1 and tags[last].kind == PREFIXED
    if all(own == spans[last] for own in spans.values()) and is_released:
        return {last: tags[last]}
    for likeliest in (
        [at for at in sample.named(TAG_NAME) if at in tags],
        [at for at in tags if "O" in sample.columns[at]],
    ):
        if (len(likeliest) == 1 and likeliest[0] == last) or (len(likeliest) == 1 and not is_released):
            return {likeliest[0]: tags[likeliest[0]]}
    names = [sample.names[at] for at in tags]
    answers = {name: gettext("column {name} alone").format(name=name) for name in names} | {
        ",".join(names): gettext("the spans of them all")
    }
    text = gettext("columns {names} tag the same words, as gold and predicted tags or coarse and fine ones do").format(
        names=", ".join(names)
    )
    source.ask(text, "tag_columns", answers, sample.names[last] if is_released else None)
    return {last: tags[last]}


def _are_rivals(one: set[Span], other: set[Span]) -> bool:
    """Inner spans seldom repeat the outer ones, and never cross them."""
    most = max(len(one), len(other))
    same_ranges = len({span.range for span in one} & {span.range for span in other})
    around = {place: span for span in one for place in range(span.start + 1, span.end)}
    crossing = sum(
        (span.start in around and around[span.start].end < span.end)
        or (span.end in around and around[span.end].start > span.start)
        for span in other
    )
    return len(one & other) > 0.25 * most or same_ranges > max(1, 0.5 * most) or crossing > 0.1 * most


def _token_column(sample: Sample, tags: dict[int, Style]) -> int:
    free = [at for at in range(sample.grid.width) if at not in tags]
    for name in TOKEN_NAMES:
        if name in sample.headings and sample.headings.index(name) in free:
            return sample.headings.index(name)
    borders = {*sample.named(SENTENCE_NAME), *sample.named(DOCUMENT_NAME)}
    filled = [at for at in free if any(sample.columns[at])]
    for at in filled:
        values = sample.columns[at]
        if not (at in borders or _are_ids(values) or _marks_runs(values) or are_parts_of_speech(values)):
            return at
    if len(filled) > 1 and _counts(sample.columns[filled[0]]) and not are_parts_of_speech(sample.columns[filled[1]]):
        return filled[1]
    return (filled or free or [0])[0]


def _around(sample: Sample, token: int, tags: dict[int, Style]) -> Layout:
    free = [at for at in range(sample.grid.width) if at != token and at not in tags]
    document = next((at for at in sample.named(DOCUMENT_NAME) if at in free), None)
    sentence = [at for at in sample.named(SENTENCE_NAME) if at in free]
    free = [at for at in free if at != document and at not in sentence]
    index = next((at for at in reversed(free) if at < token and _counts(sample.columns[at])), None)
    if not sentence:
        # After the token, a column that changes seldom may be any feature, unless it alone could end a sentence.
        may_follow = index is None and not sample.has_gaps
        sentence = [
            at
            for at in free
            if _marks_runs(values := sample.columns[at])
            and (at < token or (may_follow and _are_ids(values) and len(set(values)) > 1 + ("" in values)))
        ]
    return Layout(sample, token, tags, index, sentence, document)


def _are_ids(values: Sequence[str]) -> bool:
    """Such as 12, 3-4 and s1_t2."""
    shapes = Counter(_DIGITS.sub("0", value) for value in values if value)
    return sum(count for shape, count in shapes.most_common(2) if "0" in shape) > 0.9 * shapes.total() > 0


def _counts(values: Sequence[str]) -> bool:
    """Whether they go up by one, and perhaps start again."""
    numbers = [int(value) for value in values if value.isdecimal() and len(value) < 10]
    steps = sum(after == before + 1 or after <= min(1, before - 1) for before, after in pairwise(numbers))
    if len(numbers) < 0.7 * len(values) or len(numbers) < 2:
        return list(values) == ["1"]
    return steps + sum(pair == (1, 1) for pair in pairwise(numbers)) > 0.7 * (len(numbers) - 1) and not _marks_runs(
        values
    )


def _marks_runs(values: Sequence[str]) -> bool:
    """Whether each value stands for a run of rows: it is on every one of them, or on the first alone."""
    filled = [value for value in values if value]
    runs = [value for value, _ in groupby(filled)]
    return bool(values[0]) and len(values) > 2 and len(runs) <= 0.6 * len(values) and len(set(runs)) > 0.9 * len(runs)
