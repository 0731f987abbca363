"""Records as WebAnno TSV 3.3: a zip with a file for each document, which declares only the layers that it uses."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

from models_ml.formats.bundles import zipped
from models_ml.formats.flags import choice_text, count_choices_like_flags
from models_ml.formats.links import Link, links_of
from models_ml.formats.losses import count_lost
from models_ml.formats.parts import reviewed_parts
from models_ml.formats.standoff.file_names import stem_for
from models_ml.formats.standoff.stretches import utf16_length
from models_ml.formats.standoff.webanno import ATTRIBUTE_FEATURES, ATTRIBUTE_LAYER, ENTITY_LAYER, ROLE
from models_ml.formats.standoff.webanno_syntax import escaped_text, escaped_value
from models_ml.passages import passages_of, tokens_of
from models_ml.records import Range, Record, Span
from models_ml.text import split_tokens, tokenize, trim
from models_ml.wording import gettext_noop

_ENTITIES = f"#T_SP={ENTITY_LAYER}|identifier|value"
_ATTRIBUTES = f"#T_SP={ATTRIBUTE_LAYER}|{'|'.join(ATTRIBUTE_FEATURES)}"
_RELATIONS = f"#T_RL=webanno.custom.Relation|label|BT_{ENTITY_LAYER}"

# For each token that has any, its annotations on one layer, each as its cells.
_Stacks = dict[int, list[list[str]]]


def write(records: Iterable[Record], lost: Counter[str]) -> Iterator[bytes]:
    return zipped(_files(records, lost))


def _files(records: Iterable[Record], lost: Counter[str]) -> Iterator[tuple[str, Iterable[str]]]:
    taken: Counter[str] = Counter()
    for record in records:
        count_lost(record, lost, holds={"pairs", "roles", "concepts", "relations", "attributes"})
        for part in reviewed_parts(record, lost):
            if part.text.strip():
                yield f"{stem_for(part, taken, lost)}.tsv", ["".join(_lines(part, lost))]
            else:
                lost[gettext_noop("documents of white space alone")] += 1


def _lines(record: Record, lost: Counter[str]) -> Iterator[str]:
    count_choices_like_flags(record, lost)
    text = record.text
    given = [span for span in record.spans or [] if text[span.start : span.end].strip()]
    lost[gettext_noop("spans of white space alone")] += len(record.spans or []) - len(given)
    links = links_of(replace(record, spans=given), lost)
    spans = [_trimmed(text, span, lost) for span in given]
    sentences = _sentences(record, spans)
    lost[gettext_noop("white space before the text")] += sentences[0][0][0] > 0
    names = [f"{number}-{index + 1}" for number, own in enumerate(sentences, 1) for index in range(len(own))]
    layers = _layers(spans, links, [start for own in sentences for start, _ in own], names)
    yield "\n".join(["#FORMAT=WebAnno TSV 3.3", *layers]) + "\n\n"
    index, cursor, offset = 0, 0, 0
    for tokens, following in zip(sentences, [*(own[0][0] for own in sentences[1:]), None], strict=True):
        # The format keeps nothing between sentences, so whatever is more than one space goes with the first.
        is_spaced = following and text[tokens[-1][1] : following] == " "
        own_text = text[tokens[0][0] : tokens[-1][1] if is_spaced else following]
        yield "\n" + "".join(f"#Text={escaped_text(line)}\n" for line in own_text.split("\n"))
        for start, end in tokens:
            begin = offset + utf16_length(text[cursor:start])
            cursor, offset = end, begin + utf16_length(text[start:end])
            cells = "".join(_cells(stacks.get(index), header.count("|")) for header, stacks in layers.items())
            yield f"{names[index]}\t{begin}-{offset}\t{text[start:end]}\t{cells}\n"
            index += 1


def _trimmed(text: str, span: Span, lost: Counter[str]) -> Span:
    start, end = trim(text, *span.range)
    if (start, end) == span.range:
        return span
    lost[gettext_noop("white space at the ends of spans")] += 1
    return replace(span, start=start, end=end)


def _sentences(record: Record, spans: list[Span]) -> list[list[Range]]:
    """The tokens of each, cut so that every span is made of whole ones."""
    text, borders = record.text, sorted({border for span in spans for border in span.range})
    sentences = []
    for start, end in passages_of(record):
        tokens = tokens_of(record, (start, end))
        if record.tokens and [text[slice(*token)] for token in tokens] != _words(text, start, end, tokens):
            tokens = tokenize(text, start, end)
        sentences.append(split_tokens(tokens, borders[bisect_left(borders, start) : bisect_left(borders, end)]))
    return [tokens for tokens in sentences if tokens]


def _words(text: str, start: int, end: int, tokens: list[Range]) -> list[str]:
    """The passage, cut at the tokens' borders and at white space. They are its tokens if those leave nothing out."""
    cuts = [start, *(border for token in tokens for border in token), end]
    return [word for piece in pairwise(cuts) for word in text[slice(*piece)].split()]


def _layers(spans: list[Span], links: list[Link], starts: list[int], names: list[str]) -> dict[str, _Stacks]:
    """By their lines in the header. `starts` and `names` are the tokens'."""
    extents = [range(bisect_left(starts, span.start), bisect_left(starts, span.end)) for span in spans]
    entities, numbers = _stacked(
        [(extent, [span.concept, span.label]) for span, extent in zip(spans, extents, strict=True)], first_number=1
    )
    choices = [
        (extent, [span.label, name, choice_text(value)])
        for span, extent in zip(spans, extents, strict=True)
        for name, value in [(ROLE, span.role), *span.attributes]
        if value is not None
    ]
    attributes, _ = _stacked(list(choices), first_number=len(spans) + 1)
    relations: _Stacks = defaultdict(list)
    for head, tail, label in links:
        which = f"[{numbers[head]}_{numbers[tail]}]" if numbers[head] or numbers[tail] else ""
        relations[extents[tail][0]].append([escaped_value(label), names[extents[head][0]] + which])
    optional = {_ATTRIBUTES: attributes, _RELATIONS: relations}
    return {_ENTITIES: entities} | {header: stacks for header, stacks in optional.items() if stacks}


def _stacked(annotations: list[tuple[range, list[str | None]]], first_number: int) -> tuple[_Stacks, list[int]]:
    """And each one's number, which is 0 for one that has a single token to itself."""
    depths = Counter(token for extent, _ in annotations for token in extent)
    stacks: _Stacks = defaultdict(list)
    numbers, next_number = [], first_number
    for extent, values in annotations:
        number = next_number if len(extent) > 1 or depths[extent[0]] > 1 else 0
        next_number += bool(number)
        numbers.append(number)
        cells = [(escaped_value(value) if value else "*") + (f"[{number}]" if number else "") for value in values]
        for token in extent:
            stacks[token].append(cells)
    return stacks, numbers


def _cells(stack: list[list[str]] | None, width: int) -> str:
    """Each with a tab after it, as INCEpTION writes them."""
    return "".join("|".join(column) + "\t" for column in zip(*stack, strict=True)) if stack else "_\t" * width
