"""Messages and unmarked text in Python."""

import ast
import re
from collections.abc import Iterator

from tests.translation.found import EXCUSE, MARKERS, Found, Message, braced_names, has_words, reads_as_prose

# What is given to these is for people, even if it is one word.
_SHOWING_CALLS = re.compile(r"BynameError|Conflict|Unavailable|Problem|ValidationError|messages\.\w+")
_SHOWING_KEYWORDS = {"label", "empty_label", "verbose_name", "verbose_name_plural"}
# What is given to these is for programs, programmers, logs or the OpenAPI schema.
_OTHER_CALLS = re.compile(
    r"(?:logger|logging|warnings|re|regex|sql|click|cursor|typing)\.\w+|print|cast|TypeVar|Histogram|Gauge\w*|"
    r"optional_text|optional_choice|_label_ids|salted_hmac|"
    r"extend_schema\w*|OpenApi\w+|inline_serializer|(?:\w+\.)?(?:execute|executemany|strftime)|"
    r"(?:Value|Type|Key|Index|Attribute|Lookup|Runtime|Assertion|NotImplemented|Import)Error"
)
_LOOKING_METHODS = {"startswith", "endswith", "removeprefix", "removesuffix", "get", "setdefault", "pop", "getlist"}
_SQL = re.compile(
    r"\b(?:SELECT|INSERT|UPDATE|DELETE|WHERE|FROM|JOIN|AND|OR|ORDER BY|PRAGMA|NULL|IN|AS|SET|DESC)\b|, \w+_id$"
)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def read(source: str, path: str) -> Found:
    reader = _Reader(source, path)
    reader.visit(ast.parse(source))
    return reader.found


class _Reader(ast.NodeVisitor):
    def __init__(self, source: str, path: str) -> None:
        self.found = Found()
        self.lines = source.split("\n")
        self.path = path
        self.around: list[ast.AST] = []

    def visit(self, node: ast.AST) -> None:
        self.around.append(node)
        super().visit(node)
        self.around.pop()

    def visit_Call(self, call: ast.Call) -> None:
        name = _last_name(call.func)
        if name in MARKERS:
            self._read_marked(call, name)
        elif name == "counted" and isinstance(call.func, ast.Name) and len(call.args) > 1 and not self._is_excused():
            self.found.faults.append((call.lineno, "`counted` is always English: use `ngettext`"))
        self.generic_visit(call)

    def _read_marked(self, call: ast.Call, name: str) -> None:
        given = dict(zip(MARKERS[name], call.args, strict=False))
        faults = []
        if any(_is_put_together(argument) for argument in given.values()):
            faults.append("a message is put together before it is translated")
        if not name.endswith(("_lazy", "_noop")) and not self._is_in_a_function():
            faults.append("this is translated once, on import: mark it as lazy or as noop")
        if name == "_" and any(_binds_underscore(scope) for scope in self.around):
            faults.append("`_` is also a variable here")
        texts = {part: node.value for part, node in given.items() if isinstance(node, ast.Constant)}
        if len(texts) == len(MARKERS[name]):
            message = Message(**texts)
            self.found.messages.append((call.lineno, message))
            if unfilled := self._unfilled(message):
                faults.append(f"nothing is given for {{{min(unfilled)}}}")
        self.found.faults += [(call.lineno, fault) for fault in faults]

    def _is_in_a_function(self) -> bool:
        """A default of an argument is not: it is computed on import."""
        inner = self.around[1:]
        return any(
            isinstance(outer, _FUNCTIONS)
            and child is not outer.args
            and child not in getattr(outer, "decorator_list", ())
            for outer, child in zip(self.around, inner, strict=False)
        )

    def _unfilled(self, message: Message) -> set[str]:
        match self.around[-3:-1]:
            case [ast.Call(keywords=keywords), ast.Attribute(attr="format")] if all(word.arg for word in keywords):
                return braced_names(message.singular + message.plural) - {word.arg for word in keywords}
        return set()

    def visit_Constant(self, node: ast.Constant) -> None:
        if isinstance(node.value, str):
            self._read_text(node, node.value)

    def visit_JoinedStr(self, node: ast.JoinedStr) -> None:
        self._read_text(node, "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values))
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                self.visit(part.value)

    def _read_text(self, node: ast.expr, text: str) -> None:
        words = re.sub(r"\{[^{}]*\}", "{}", text)
        if not has_words(words) or _SQL.search(text) or self._is_for_programs():
            return
        if (reads_as_prose(words) or self._is_shown()) and not self._is_excused():
            self.found.unmarked(node.lineno, text)

    def _is_shown(self) -> bool:
        match self.around[-2]:
            case ast.Call(func=function):
                return bool(_SHOWING_CALLS.fullmatch(ast.unparse(function)))
            case ast.keyword(arg=name):
                return name in _SHOWING_KEYWORDS and _last_name(self.around[-3].func).endswith("Field")
        return False

    def _is_for_programs(self) -> bool:
        text, parent = self.around[-1], self.around[-2]
        match parent:
            case ast.Expr() | ast.Compare() | ast.MatchValue():  # a docstring, or something that is looked for
                return True
            case ast.Subscript() if _is_short(text):
                return True
            case ast.Dict(keys=keys) if text in keys and _is_short(text):
                return True
            case ast.Call(func=function) if _last_name(function) in MARKERS:
                return True
            case ast.Call(func=function, args=[first, *_]) if (
                first is text and _last_name(function) in _LOOKING_METHODS
            ):
                return True
            case ast.Call(func=ast.Attribute(attr="ForeignKey" | "OneToOneField"), args=[first, *_]) if first is text:
                return True
            case ast.Attribute(attr="split"):  # a list of words to look for
                return True
        return any(self._hides(outer, inner) for outer, inner in zip(self.around, self.around[1:], strict=False))

    def _hides(self, outer: ast.AST, inner: ast.AST) -> bool:
        match outer:
            case ast.Call(func=function):
                return bool(_OTHER_CALLS.fullmatch(ast.unparse(function)))
            case ast.keyword(arg="samesite"):
                return True
            case ast.keyword(arg="help_text"):
                return self.path.startswith("annotator/api/")  # it goes into the schema
            case ast.FunctionDef(name="__str__"):
                return self.path.startswith("annotator/models/")  # most rows are named only in a programmer's shell
            case ast.Assign(targets=[ast.Name(id="__all__")]) | ast.Assert():
                return True
        return inner in (getattr(outer, "annotation", None), getattr(outer, "returns", None))

    def _is_excused(self) -> bool:
        """By a comment in its statement or just above, or on the first line of a function or class around it."""
        statements = [node for node in self.around if isinstance(node, ast.stmt)]
        lines = [line for statement in statements for line in self._comment_places(statement)]
        return any(EXCUSE.search(line.partition("#")[2]) for line in lines)

    def _comment_places(self, statement: ast.stmt) -> list[str]:
        last = statement.lineno if hasattr(statement, "body") else statement.end_lineno
        above = self.lines[statement.lineno - 2] if statement.lineno > 1 else ""
        return [above if above.lstrip().startswith("#") else "", *self.lines[statement.lineno - 1 : last]]


def _last_name(function: ast.expr) -> str:
    return getattr(function, "id", None) or getattr(function, "attr", "")


def _is_short(key: ast.AST) -> bool:
    """A longer key is a report's note, which pages show."""
    return ast.unparse(key).count(" ") < 3


def _is_put_together(argument: ast.expr) -> bool:
    if isinstance(argument, ast.IfExp):
        return any(isinstance(side, ast.Constant | ast.JoinedStr) for side in (argument.body, argument.orelse))
    is_formatted = isinstance(argument, ast.Call) and _last_name(argument.func) == "format"
    return is_formatted or isinstance(argument, ast.JoinedStr | ast.BinOp)


def _binds_underscore(scope: ast.AST) -> bool:
    if not isinstance(scope, (*_FUNCTIONS, *_COMPREHENSIONS, ast.Module)):
        return False
    for node in _in_scope(scope):
        if isinstance(node, ast.arg) and node.arg == "_":
            return True
        if isinstance(node, ast.Name) and node.id == "_" and isinstance(node.ctx, ast.Store):
            return True
    return False


def _in_scope(scope: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(scope):
        if not isinstance(child, (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef)):
            yield child
            yield from _in_scope(child)
