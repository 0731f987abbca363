"""What one line of a file of tokens says, once the file's layout is known."""

from collections import Counter

from models_ml.formats import file_parts
from models_ml.formats.source import Source
from models_ml.formats.tagged import conllu, spelling
from models_ml.formats.tagged.cells import SHEET, is_property, lines_of, trimmed
from models_ml.formats.tagged.layout import Layout
from models_ml.formats.tagged.styles import BARE, PLACEHOLDERS, Style, is_part_of_speech, is_tag, style_of
from models_ml.formats.tagged.words import Word
from models_ml.tags import OUTSIDE, Tag

_TAGS_SEEN = 1000  # before their style is settled


class RowReader:
    def __init__(self, source: Source, layout: Layout) -> None:
        self.source, self.layout, self.sample, self.grid = source, layout, layout.sample, layout.sample.grid
        self.is_classic, self.further = layout.is_classic, layout.further()
        self.values = self._first_tags()
        self.styles = {at: self._style(at, style) for at, style in layout.tags.items()}
        self.spelling = spelling.spelling_of(source, layout)
        self.read_keys = {"SpaceAfter", "NoSpaceAfter"}
        self.read_keys.update(key for at, key in enumerate(self.sample.keys, self.grid.width) if at in layout.tags)

    def row(self, text: str, cells: list[str]) -> list[str]:
        """A cell for each of the sample's columns, at the least."""
        return self._fitted(cells) if len(cells) == self.grid.width else self._odd_row(text, cells)

    def _first_tags(self) -> dict[int, Counter[str]]:
        """A file may go on for long before its first entity."""
        values: dict[int, Counter[str]] = {at: Counter() for at in self.layout.tags}
        room = _TAGS_SEEN if values else 0
        for number, _, cells in lines_of(self.source, self.grid.separator) if room else ():
            is_row = number >= self.sample.body and cells and not cells[0].startswith("#")
            if is_row and len(trimmed(cells)) <= self.grid.width and not conllu.is_extra_row(cells, self.grid.width):
                row = self._fitted(cells)
                for at, counts in values.items():
                    counts[row[at]] += 1
                    room -= row[at] != "O" and row[at] not in PLACEHOLDERS
                if room <= 0:
                    break
        return values

    def _style(self, at: int, in_sample: Style) -> Style:
        names = in_sample.names
        style = (self.values[at] and style_of(self.values[at], names, trusted=True)) or in_sample
        if style.kind != in_sample.kind and set(self.sample.columns[at]) - PLACEHOLDERS - {"O", "o"}:
            style = in_sample
        # Keys and inner tags are often left out where there is no entity.
        is_optional = at >= self.grid.width or at != next(iter(self.layout.tags))
        return Style(style.kind, style.outside | PLACEHOLDERS, names, style.with_role) if is_optional else style

    def _fitted(self, cells: list[str]) -> list[str]:
        row, misc = self.grid.fit(cells), self.sample.misc
        return row if misc is None else row[: self.grid.width] + conllu.values_of(row[misc], self.sample.keys)

    def _odd_row(self, text: str, cells: list[str]) -> list[str]:
        """A token may be cut in two by its own space or comma, and a space may have been trimmed away."""
        cells, token, separator = trimmed(cells), self.layout.token, self.grid.separator
        excess = len(cells) - self.grid.width
        if self.spelling.is_by_character and self.grid.width == 2 and len(cells) == 1 and is_tag(cells[0]):
            return self._fitted(["", *cells])
        may_be_cut = separator != SHEET and (separator or "\t" not in text) and self.sample.regular > 0.6
        if excess > 0 and may_be_cut and (separator or cells[0]) and not is_part_of_speech(cells[token + 1]):
            pieces = cells[token : token + excess + 1]
            form = (separator or " ").join(pieces) if any(pieces) else separator
            row = self._fitted([*cells[:token], form, *cells[token + excess + 1 :]])
            if not cells[0].startswith("#") and (pieces[-1] or not pieces[0]) and self._has_known_tags(row):
                return row
        return self._fitted(cells)

    def tags(self, row: list[str]) -> tuple[Tag, ...] | None:
        """None if a cell is no tag."""
        if len(row) < len(self.sample.names):
            return None
        if self.sample.misc is not None and self.layout.index is not None and not self.is_numbered(row):
            return None  # a tag in MISC may be left out, so only its number tells a token from any other line
        tags: tuple[Tag, ...] = ()
        for at, style in self.styles.items():
            own = style.tags(row[at])
            if not own and conllu.is_extra_row(row, self.grid.width):
                own = (OUTSIDE,)
            if not own or (len(own) > 1 and len(self.styles) > 1):
                return None
            if style.kind == BARE and len(row) > len(self.sample.names) and row[at] not in self.values[at]:
                return None
            tags += own
        return tags

    def is_numbered(self, row: list[str]) -> bool:
        return self.layout.index is not None and bool(conllu.ID.fullmatch(row[self.layout.index]))

    def _has_known_tags(self, row: list[str]) -> bool:
        """Any word could be a bare label."""
        is_known = all(style.kind != BARE or row[at] in self.values[at] for at, style in self.styles.items())
        return is_known and self.tags(row) is not None

    def may_start(self, row: list[str]) -> bool:
        """Whether the first row is a token, and not a title whose last word passes for a bare label."""
        for at, style in self.styles.items():
            others = [value for value in self.values[at] if value not in (row[at], "O", "")]
            is_odd = self.values[at][row[at]] < 2 and not row[at].isupper() and all(map(str.isupper, others))
            if style.kind == BARE and others and is_odd and row[at] not in style.outside:
                return False
        return True

    def is_header(self, cells: list[str]) -> bool:
        token = self.layout.token
        return (
            bool(self.sample.header)
            and cells[token : token + 1] == self.sample.header[token : token + 1]
            and (trimmed(cells) == trimmed(self.sample.header))
        )

    def is_comment(self, text: str, cells: list[str], row: list[str], tags: tuple[Tag, ...] | None) -> bool:
        if (
            tags is None
            or (self.layout.index == 0 and cells[0][:2] in ("#", "# "))
            or is_property(text)
            or not self._has_known_tags(row)
        ):
            return True
        is_untagged = all(row[at] in PLACEHOLDERS for at in self.styles)
        return (is_untagged and " " in cells[0]) or (cells[0] == "#" and len(trimmed(cells)) > self.grid.width + 1)

    def word(self, row: list[str], tags: tuple[Tag, ...]) -> Word:
        form, misc = row[self.layout.token], self.sample.misc
        more = [row[at] for at in self.further]
        if misc is None and len(row) > self.grid.width:
            more += row[self.grid.width :]
        if "" in more:
            more = list(filter(None, more)) if self.is_classic else trimmed(more)
        if self.spelling.has_positions:
            form = spelling.without_position(form)
        elif self.spelling.prefix:
            form = form.removeprefix(self.spelling.prefix)
        if misc is None:
            return Word(form, tags, more, self.spelling.is_joined)
        for key in conllu.pairs_of(row[misc]).keys() - self.read_keys:
            self.source.leave_out(file_parts.MISC_KEY, key)
        return Word(form, tags, more, conllu.joins_next(row[misc]))
