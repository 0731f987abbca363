"""A list of terms, with their labels, aliases and ids: CSV, TSV, xlsx or plain lines. It is read as a stream."""

import json
import re
from collections.abc import Collection, Iterator, Sequence

from models_ml.errors import Problem
from models_ml.formats import file_parts
from models_ml.formats.limits import MAX_FULL_NAME
from models_ml.formats.source import Source
from models_ml.formats.tables.rows import cell_at
from models_ml.formats.tables.term_layout import NoLabels as NoLabels
from models_ml.formats.tables.term_layout import layout_of
from models_ml.pairs.words import LEGAL_FORMS
from models_ml.records import MAX_NAME
from models_ml.suggesters.folding import key_of
from models_ml.suggesters.terms import Term
from models_ml.text import UNSTORABLE
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop, ngettext

MAX_TERMS = 5_000_000  # with their aliases
MAX_LABELS = 500
_QUOTED_ITEM = re.compile(r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
# Not that of "2,4-D", "N,N-dimethyl" or "Crocs, Inc."
_COMMA_BETWEEN = re.compile(
    rf"，|(?:, |(?<![\d'])(?<!\b[A-Z]),)(?!\s*(?:{'|'.join(sorted(LEGAL_FORMS))}|jr|\w\.\w)\.?\s*(?:,|$))",
    re.IGNORECASE,
)


def read_term_list(source: Source, labels: Collection[str] = (), label: str | None = None) -> Iterator[Term | Problem]:
    """Each row's term, and then its aliases. `label` is for the rows that have none.

    `labels` are those that exist. They help to tell the columns of a table with no header. A label in another
    letter case takes their spelling, or else the file's first. A file that cannot be read raises `UnreadableFile`.
    """
    spellings = {name.casefold(): name for name in labels}
    labels = set(labels)
    names, columns, rows, has_commas_between = layout_of(source, spellings, label)
    term_at, label_at, id_at = (next(iter(columns[column]), None) for column in ("term", "label", "id"))
    used = {at for places in columns.values() for at in places}
    width, count, seen_labels = len(names) or max(used) + 1, 0, set()
    for row in rows:
        if isinstance(row, Problem):
            yield row
            continue
        number, cells = row[0], list(map(_plain, row[1]))
        name, own_label, concept = cell_at(cells, term_at), cell_at(cells, label_at), cell_at(cells, id_at)
        if own_label not in labels:
            own_label = spellings.setdefault(own_label.casefold(), own_label) or label or ""
        aliases = [
            alias
            for at in columns["aliases"]
            for alias in _aliases(cell_at(row[1], at), name, has_commas_between)
            if alias != name
        ]
        if cause := _fault(cells, width, name, own_label, concept):
            yield source.problem(number, cause)
            continue
        for at in range(len(cells)) if len(used) < width else ():
            if cells[at] and at not in used:
                source.leave_out(file_parts.COLUMN, cell_at(names, at) or str(at + 1))
        seen_labels.add(own_label)
        if (count := count + 1 + len(aliases)) > MAX_TERMS:
            raise source.unreadable(
                number,
                _("a list may have at most {max_terms:,} terms and aliases; split the file").format(
                    max_terms=MAX_TERMS
                ),
            )
        if len(seen_labels) > MAX_LABELS:
            raise source.unreadable(
                number, _("a list may have at most {limit} labels; check its label column").format(limit=MAX_LABELS)
            )
        yield Term(name, own_label, concept or None)
        for alias in dict.fromkeys(aliases):
            if len(alias) <= MAX_FULL_NAME and _has_key(alias):
                yield Term(alias, own_label, concept or None, alias_of=name)
            else:
                source.note(gettext_noop("aliases that are too long or have no letter or digit, not used"))


def _plain(cell: str) -> str:
    return " ".join((cell if cell.isascii() and "\0" not in cell else UNSTORABLE.sub("\ufffd", cell)).split())


def _has_key(name: str) -> bool:
    return (name[0].isascii() and name[0].isalnum()) or bool(key_of(name))


def _fault(cells: Sequence[str], width: int, name: str, label: str, concept: str) -> str | None:
    if any(cells[width:]):
        return ngettext(
            "{count} cells for {width:,} column; a term that holds the separator needs quotation marks",
            "{count} cells for {width:,} columns; a term that holds the separator needs quotation marks",
            width,
        ).format(count=len(cells), width=width)
    if not name:
        return _("the term is empty")
    if len(name) > MAX_FULL_NAME:
        return _("the term is longer than {limit:,} characters").format(limit=MAX_FULL_NAME)
    if not _has_key(name):
        return _("the term {name!r:.40} has no letter or digit").format(name=name)
    if not label:
        return _("the term {name!r:.40} has no label").format(name=name)
    if max(len(label), len(concept)) > MAX_NAME:
        return _("the label or id is longer than {limit} characters").format(limit=MAX_NAME)
    return None


def _aliases(cell: str, name: str, has_commas_between: bool) -> list[str]:
    """Parted by bars, line ends or semicolons, or written as a list of JSON or Python."""
    cell = cell.strip()
    if cell.startswith(("['", '["', "[]")) and cell.endswith("]"):
        try:
            items = list(map(str, json.loads(cell)))
        except (ValueError, RecursionError):
            items = [re.sub(r"\\(.)", r"\1", single or double) for single, double in _QUOTED_ITEM.findall(cell)]
    else:
        items = re.split(r"[|｜\r\n]" if "|" in cell else r"[;；｜、\r\n]", cell)
    if has_commas_between and len(items) == 1 and key_of("".join(reversed(items[0].split(",")))) != key_of(name):
        items = _COMMA_BETWEEN.split(items[0])
    return [alias for item in items if (alias := _plain(item))]
