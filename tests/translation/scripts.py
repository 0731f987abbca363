"""Messages and unmarked text in JavaScript."""

import ast
import re
from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from tests.translation.found import EXCUSE, MARKERS, Found, Message, braced_names, has_words, reads_as_prose

_PARSER = Parser(Language(tree_sitter_javascript.language()))
_STRINGS = ("string", "template_string")
_SHOWING_PROPERTIES = {"textContent", "innerText", "title", "placeholder", "ariaLabel", "aria-label", "alt"}
_STYLING_PROPERTIES = {"class", "className", "rootMargin", "transform", "d"}
_OTHER_CALLS = re.compile(
    r"(?:.*\.)?(?:querySelector(?:All)?|closest|matches|matchMedia|startsWith)|console\.\w+", re.S
)
_KEYS = {"Backspace", "Control", "Dead", "Delete", "End", "Escape", "Home", "Meta", "Process", "Space", "Unidentified"}


def read(source: str, path: str) -> Found:
    found, lines = Found(), source.split("\n")
    for node in _descendants(_PARSER.parse(source.encode()).root_node):
        if node.type == "call_expression" and _field(node, "function") in MARKERS:
            _read_marked(node, found)
        elif node.type in _STRINGS and _is_unmarked(node) and not _is_excused(node, lines):
            found.unmarked(_line(node), _text_of(node))
    return found


def _descendants(node: Node) -> Iterator[Node]:
    for child in node.named_children:
        yield child
        yield from _descendants(child)


def _line(node: Node) -> int:
    return node.start_point[0] + 1


def _field(node: Node, name: str) -> str:
    child = node.child_by_field_name(name)
    return child.text.decode() if child else ""


def _arguments(call: Node) -> list[Node]:
    return [node for node in call.child_by_field_name("arguments").named_children if node.type != "comment"]


def _text_of(string: Node) -> str:
    """With `{}` for each value that is put into it."""
    parts = []
    for part in string.named_children:
        written = part.text.decode()
        if part.type == "escape_sequence":
            parts.append(ast.literal_eval(f'"{written}"') if written[1] in "nt" or len(written) == 6 else written[1:])
        else:
            parts.append("{}" if part.type == "template_substitution" else written)
    return "".join(parts)


def _read_marked(call: Node, found: Found) -> None:
    given = dict(zip(MARKERS[_field(call, "function")], _arguments(call), strict=False))
    if any(node.type != "string" for node in given.values()):
        found.faults.append((_line(call), "a message must be one plain string"))
        return
    message = Message(**{part: _text_of(node) for part, node in given.items()})
    found.messages.append((_line(call), message))
    if unfilled := _unfilled(call, message):
        found.faults.append((_line(call), f"nothing is given for {{{min(unfilled)}}}"))


def _unfilled(call: Node, message: Message) -> set[str]:
    outer = call.parent.parent
    if outer.type != "call_expression" or _field(outer, "function") != "format":
        return set()
    first, *values = _arguments(outer)
    if first != call or not values or values[0].type != "object":
        return set()
    if any(entry.type == "spread_element" for entry in values[0].named_children):
        return set()
    given = {_field(entry, "key") or entry.text.decode() for entry in values[0].named_children}
    return braced_names(message.singular + message.plural) - given


def _is_unmarked(string: Node) -> bool:
    text, parent = _text_of(string), string.parent
    if not has_words(text) or text in _KEYS or parent.child_by_field_name("key") == string:
        return False
    if parent.type in ("import_statement", "switch_case") or _field(parent, "operator") in ("===", "!==", "in"):
        return False
    if parent.type == "arguments":
        function = _field(parent.parent, "function")
        if function in MARKERS or _OTHER_CALLS.fullmatch(function):
            return False
    while parent.type in ("ternary_expression", "parenthesized_expression"):
        parent = parent.parent
    target = _field(parent, "key") or (_field(parent, "left") if parent.type == "assignment_expression" else "")
    target = target.strip("\"'").rpartition(".")[2]
    return target in _SHOWING_PROPERTIES or (target not in _STYLING_PROPERTIES and reads_as_prose(text))


def _is_excused(string: Node, lines: list[str]) -> bool:
    """By a comment on its line, or just above its statement."""
    statement = string
    while statement.parent.type not in ("program", "statement_block", "class_body"):
        statement = statement.parent
    above = statement.prev_named_sibling
    comment = above.text.decode() if above and above.type == "comment" else ""
    return bool(EXCUSE.search(lines[_line(string) - 1]) or (EXCUSE.search(comment) and _is_alone(above, lines)))


def _is_alone(comment: Node, lines: list[str]) -> bool:
    return lines[_line(comment) - 1].lstrip().startswith("/")
