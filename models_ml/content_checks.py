"""What may be said about one passage: where it lies, and how much of it there is."""

from models_ml.content import Content
from models_ml.errors import BynameError
from models_ml.records import Range, check_range, contains
from models_ml.wording import gettext, gettext_noop

MAX_SPANS, MAX_PAIRS = 20_000, 2_000  # that one person gives one passage
MAX_RELATIONS, MAX_ATTRIBUTES = 20_000, 50_000  # likewise
MAX_VERDICTS = 2_000  # that a file gives one passage
MAX_PAIR_NAME = 1_000  # characters in either name of a pair
MAX_PAIR_NAMES = 100_000  # characters in all the names of a passage's pairs


def check_inside(content: Content, passage: Range) -> None:
    places = [(gettext_noop("span"), span.range) for span in content.spans]
    places += [(gettext_noop("abbreviation"), pair.abbreviation) for pair in content.pairs]
    for what, (start, end) in places:
        check_range(what, start, end, max(start, end))
        if not contains(passage, (start, end)):
            raise BynameError(
                gettext("The {what} {start}-{end} is not inside the passage, {first}-{last}.").format(
                    what=gettext(what), start=start, end=end, first=passage[0], last=passage[1]
                )
            )
    for pair in content.pairs:
        check_range(gettext_noop("full name"), *pair.full, max(pair.full))
        if pair.full == pair.abbreviation:
            raise BynameError(gettext("A pair cannot join a name to itself."))


def check_limits(content: Content) -> None:
    """Of what is said about one passage. A pair's names are copied into the glossary, so their length counts."""
    if len(content.spans) > MAX_SPANS or len(content.pairs) > MAX_PAIRS:
        raise BynameError(
            gettext("A passage may have at most {max_spans:,} spans and {max_pairs:,} pairs.").format(
                max_spans=MAX_SPANS, max_pairs=MAX_PAIRS
            )
        )
    if len(content.relations) > MAX_RELATIONS or sum([len(span.attributes) for span in content.spans]) > MAX_ATTRIBUTES:
        raise BynameError(
            gettext("A passage may have at most {max_relations:,} relations and {max_attributes:,} attributes.").format(
                max_relations=MAX_RELATIONS, max_attributes=MAX_ATTRIBUTES
            )
        )
    lengths = [end - start for pair in content.pairs for start, end in (pair.full, pair.abbreviation)]
    if lengths and (max(lengths) > MAX_PAIR_NAME or sum(lengths) > MAX_PAIR_NAMES):
        raise BynameError(
            gettext(
                "A name in a pair may have at most {limit:,} characters, and those of one passage {in_all:,} in all."
            ).format(limit=MAX_PAIR_NAME, in_all=MAX_PAIR_NAMES)
        )
