"""`byname match`, and the options by which other commands take the same lists, patterns and branches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from models_ml.commands.common import progress_bars, write_out
from models_ml.commands.reading import Reader, input_file
from models_ml.errors import BynameError, Problem
from models_ml.formats.dialects import jsonl
from models_ml.formats.source import Source
from models_ml.formats.tables.term_lists import NoLabels, read_term_list
from models_ml.pairs.extract import find_pairs
from models_ml.pairs.mentions import mentions_of
from models_ml.records import Record, check_name
from models_ml.suggesters.matchers import Matcher, longest_spans
from models_ml.suggesters.patterns import Pattern, PatternTooSlow, read_patterns
from models_ml.suggesters.terms import Term
from models_ml.suggesters.trust import MODEL
from models_ml.wording import counted
from webapp.paths import data_dir

_PROBLEMS_SHOWN = 20  # of each file
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_OPTIONS = (
    click.option(
        "--terms", multiple=True, metavar="[LABEL=]LIST", help="A table of terms and labels, or a term a line."
    ),
    click.option("--pattern", "expressions", multiple=True, metavar="LABEL=REGEX", help="A regular expression."),
    click.option("--patterns", "pattern_files", multiple=True, type=_FILE, help="A file of spaCy's or Prodigy's."),
    click.option("--branch", "branches", multiple=True, metavar="LABEL=ID", help="All below this class of --graph."),
    click.option("--prefix", default="", help="Keep the branches to ids that begin with this, such as MESH:D."),
    click.option("--list-encoding", help="Of the lists and pattern files, if it is recognised wrongly."),
)


@dataclass(frozen=True)
class Matching:
    """What the options name. Nothing has been read yet."""

    terms: Sequence[str] = ()
    expressions: Sequence[str] = ()
    pattern_files: Sequence[Path] = ()
    branches: Sequence[str] = ()
    prefix: str = ""
    list_encoding: str | None = None


def matching_options(command: Callable[..., None]) -> Callable[..., None]:
    """Gives the command a `matching` in place of the flags. `--graph` is the command's own."""

    @wraps(command)
    def run(**more: Any) -> None:
        command(matching=Matching(**{field.name: more.pop(field.name) for field in fields(Matching)}), **more)

    decorated: Callable[..., None] = run
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def matchers_from(
    matching: Matching, graph: str | Path | None = None, language: str | None = None
) -> dict[str, Matcher]:
    """One for each file under its name, and "patterns" and "branches". Standard error says what was left out."""
    patterns = [Pattern(*_labelled(given, "--pattern", "REGEX")) for given in matching.expressions]
    branches = defaultdict(list)
    for label, concept in (_labelled(given, "--branch", "ID") for given in matching.branches):
        branches[label].append(concept.strip())
    if branches and not graph:
        raise BynameError("--branch needs the --graph that it is a branch of")
    if matching.prefix and not branches:
        raise BynameError("--prefix needs a --branch to keep to it")
    named = []
    for given_label, path in list(map(_list_of, matching.terms)):
        source = Source(str(path), path, matching.list_encoding)
        try:
            named.append((path.name, _matcher_of(source, read_term_list(source, label=given_label))))
        except NoLabels as error:
            raise BynameError(f"{error}, as in --terms LABEL={path}") from None
    for path in matching.pattern_files:
        source = Source(str(path), path, matching.list_encoding)
        named.append((path.name, _matcher_of(source, read_patterns(source))))
    if patterns:
        named.append(("patterns", Matcher(patterns=patterns)))
    if graph and branches:
        named.append(("branches", _branch_matcher(graph, language, branches, matching.prefix)))
    return _with_distinct_names(named)


def _labelled(given: str, flag: str, what: str) -> tuple[str, str]:
    label, equals, rest = given.partition("=")
    if not (equals and label.strip() and rest) or set(label) & set("(\\["):
        raise BynameError(f"{flag} takes LABEL={what}, not {given!r:.60}")
    return check_name("a label", label.strip()), rest


def _list_of(given: str) -> tuple[str | None, Path]:
    label, name = (None, given) if "=" not in given or Path(given).exists() else _labelled(given, "--terms", "LIST")
    if not (path := Path(name).expanduser()).is_file():
        raise BynameError(f"--terms: there is no file {name}")
    return label, path


def _matcher_of(source: Source, items: Iterable[Term | Pattern | Problem]) -> Matcher:
    patterns: list[Pattern] = []
    problems: list[Problem] = []
    counts: Counter[type] = Counter()

    def terms() -> Iterator[Term]:
        for item in items:
            counts[type(item)] += 1
            if isinstance(item, Term):
                yield item
            elif isinstance(item, Pattern):
                patterns.append(item)
            elif len(problems) < _PROBLEMS_SHOWN:
                problems.append(item)

    matcher = Matcher(terms(), patterns)  # it reads the terms first, and so the list of patterns is full in time
    if not matcher.labels:
        raise BynameError(f"{problems[0]}; nothing in the file can be used" if problems else f"{source.name} is empty")
    for problem in problems:
        click.echo(str(problem), err=True)
    for what, count in source.options.notes.items():
        click.echo(f"In {source.name}: {what}: {count}", err=True)
    read = [counted(counts[kind], noun) for kind, noun in ((Term, "term"), (Pattern, "pattern")) if counts[kind]]
    left_out = f", and left out {counted(counts[Problem], 'line')}" if problems else ""
    used = "; ".join(f"{aspect}: {', '.join(values)}" for aspect, values in source.options.used.items())
    click.echo(f"Read {' and '.join(read)} from {source.name}{left_out} ({used})", err=True)
    return matcher


def _branch_matcher(graph: str | Path, language: str | None, branches: Mapping[str, list[str]], prefix: str) -> Matcher:
    from models_ml.graphs.branches import terms_under
    from models_ml.graphs.opening import open_thesaurus

    with progress_bars() as progress:
        thesaurus = open_thesaurus(graph, data_dir() / "graphs", language, progress)
    matcher = Matcher(terms_under(thesaurus, branches, prefix))
    if empty := sorted(branches.keys() - matcher.labels):
        raise BynameError(f"the branch for {empty[0]} has no names" + f" with the prefix {prefix}" * bool(prefix))
    return matcher


def _with_distinct_names(named: Iterable[tuple[str, Matcher]]) -> dict[str, Matcher]:
    """No name has white space, and none is that of the model, since `Trust` keeps its tables by them."""
    matchers: dict[str, Matcher] = {}
    for name, matcher in named:
        free = name = "-".join(name.split())
        while free in matchers or free == MODEL:
            free = f"{name}-{len(matchers) + 1}" if free == name else f"{free}+"
        matchers[free] = matcher
    return matchers


@click.command()
@input_file
@matching_options
@click.option("--graph", help="A graph's file, folder or zip, or starter.")
@click.option("--language", help="A code such as en or zh, to choose the graph's names by.")
def match(file: Path, reader: Reader, matching: Matching, graph: str | None, language: str | None) -> None:
    """Print each record of FILE with the matches of lists, patterns and branches of a graph as its spans."""
    if graph and not matching.branches:
        raise BynameError("--graph needs a --branch LABEL=ID, to say which of its names to look for")
    if not (matchers := list(matchers_from(matching, graph, language).values())):
        raise BynameError("there is nothing to look for; give --terms, --pattern, --patterns or --branch")
    write_out(jsonl.write((_with_matches(record, matchers) for record in reader.good_records(file)), Counter()))


def _with_matches(record: Record, matchers: Sequence[Matcher]) -> Record:
    mentions = mentions_of(record.text, find_pairs(record.text) if record.pairs is None else record.pairs)
    try:
        spans = longest_spans(span for matcher in matchers for span in matcher.find(record.text, 0, mentions))
    except PatternTooSlow as error:
        raise BynameError(f"record {record.id}: {error}" if record.id is not None else str(error)) from None
    blank = replace(record, reviewed=None, unknown_labels={}, annotations=[], suggestions=None, relations=None)
    return replace(blank, spans=spans)
