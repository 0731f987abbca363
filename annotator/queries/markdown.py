"""Guidelines as HTML that is safe to show: it has no tags of their own, runs nothing and fetches nothing."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

import regex
from django.utils.html import escape, linebreaks
from django.utils.safestring import SafeString, mark_safe

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

_SAFE_ADDRESS = regex.compile(r"(?i)https?://|mailto:|[/#?]")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\uff01-\uff60]")  # and their punctuation
_OUTLINE_DEPTH = 3  # the page's own headings stand above those of any guidelines
_MAX_NESTING = 40
_APART = "noopener noreferrer"  # untranslated: the `rel` of a link
# The parser's work may grow with the text, and no faster. Left alone, it fills in the cells that a table's rows lack,
# by the million, and tries each open bracket forty times.
_FREE_STEPS, _STEPS_A_CHARACTER = 5_000, 1
_STEPS_AHEAD = 4  # for a look inside brackets, which costs more


class _Intricate(Exception):
    pass


def plain_html(text: str) -> SafeString:
    return mark_safe(linebreaks(text, autoescape=True))


@lru_cache(maxsize=256)
def markdown_html(text: str) -> SafeString:
    """A line break stays one. An image becomes a link to it. Text that is too intricate is shown as it is."""
    if not text:
        return SafeString()
    parser = _parser()
    try:
        tokens = parser.parse(text, {"steps": _FREE_STEPS + _STEPS_A_CHARACTER * len(text)})
    except _Intricate:
        return plain_html(text)
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):  # the parser has dropped what lies deeper
        return plain_html(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(6, int(token.tag[1]) + _OUTLINE_DEPTH)}"
        for link in (child for child in token.children or () if child.type == "link_open"):
            link.attrs.update(target="_blank", rel=_APART)  # it may be followed from the editor
    return mark_safe(str(parser.renderer.render(tokens, parser.options, {})))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # here, since most processes never show guidelines

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": _MAX_NESTING})
    parser.enable(["table", "strikethrough"])
    parser.disable("reference")  # a line such as "[ORG]: companies" would define a link, and vanish
    parser.validateLink = lambda url: bool(_SAFE_ADDRESS.match(url))  # type: ignore[method-assign]
    parser.add_render_rule("image", _image_as_link)
    parser.inline.ruler.at("emphasis", _emphasis)
    # As one that may end a block, it is asked at each line of a table or a quotation too.
    parser.block.ruler.before("table", "budget", _count_tokens, {"alt": ["blockquote"]})
    parser.inline.ruler.before("text", "budget", _count_step)
    return parser


def _emphasis(state: "StateInline", is_looking_ahead: bool) -> bool:
    """CommonMark wants a space beyond stars that have punctuation inside them, which Chinese never has."""
    from markdown_it.rules_inline import emphasis

    start = state.pos
    if not emphasis.tokenize(state, is_looking_ahead):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start] == "*" and _UNSPACED.search(before + after):
        for star in state.delimiters[start - state.pos :]:
            star.open, star.close = bool(after.strip()), bool(before.strip())
    return True


def _count_tokens(state: "StateBlock", _first: int, _last: int, _silent: bool) -> bool:
    """Like `_count_step`, a rule that matches nothing."""
    state.env["steps"] -= 1
    if len(state.tokens) > state.env["steps"]:
        raise _Intricate
    return False


def _count_step(state: "StateInline", is_looking_ahead: bool) -> bool:
    state.env["steps"] -= _STEPS_AHEAD if is_looking_ahead else 1
    if state.env["steps"] < 0:
        raise _Intricate
    return False


def _image_as_link(_renderer: object, tokens: Sequence["Token"], index: int, *_: Any) -> str:
    image = tokens[index]
    address = escape(str(image.attrs["src"]))
    return f'<a href="{address}" target="_blank" rel="{_APART}">{escape(image.content) or address}</a>'
