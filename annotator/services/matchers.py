"""The kinds of suggester that are a `Matcher`: term lists, patterns and branches of the graph."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

from django.contrib.auth.models import User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from annotator.models import FoundPair, Project
from annotator.queries.graphs import local_graph
from annotator.queries.suggesters import stored_matcher
from annotator.services.files import spooled, store
from annotator.services.finders import Finder, storable
from annotator.services.uploads import uploaded
from annotator.shapes.jobs import Upload
from annotator.store.editions import Text
from annotator.store.vocabulary import vocabulary_now
from models_ml.errors import BynameError, Problem
from models_ml.formats.source import Options
from models_ml.formats.tables.term_lists import read_term_list
from models_ml.pairs.mentions import Definition, MentionFinder
from models_ml.records import Pair, Span
from models_ml.suggesters.matchers import Matcher
from models_ml.suggesters.patterns import Pattern, read_patterns
from models_ml.suggesters.terms import Term

Item = Term | Pattern | Problem
_REPORT_EVERY = 20_000  # terms


class MatchFinder(Finder):
    @abstractmethod
    def items(self, files: Sequence[Upload]) -> Iterable[Item]: ...

    @cached_property
    def matcher(self) -> Matcher:
        return stored_matcher(self.edition.file)

    def prepare(self, files: Sequence[Upload]) -> Collection[str]:
        patterns: list[Pattern] = []
        # The terms stream past, and have filled in the patterns by the time that those are read.
        self.matcher = Matcher(self._terms(self.items(files), patterns), patterns)
        self.report["patterns"] = len(patterns)
        if not self.matcher.labels:
            first = next(iter(self.report.get("problems", ())), None)
            cause = str(Problem(**first)) if first else _("It has no term or pattern.")
            raise BynameError(_("There is nothing to suggest. {cause}").format(cause=cause))
        with spooled([self.matcher.to_bytes()]) as file:
            self.edition.file = store(self.project.pk, "suggesters", file)
        return self.matcher.labels

    def _terms(self, items: Iterable[Item], patterns: list[Pattern]) -> Iterator[Term]:
        self.report["terms"] = 0
        for item in items:
            if isinstance(item, Term):
                self.report["terms"] += 1
                if not self.report["terms"] % _REPORT_EVERY:
                    self.attempt.report(gettext_noop("Reading the terms"), 0)
                yield item
            elif isinstance(item, Pattern):
                patterns.append(item)
            else:
                self.reject(item)

    def _account_for(self, options: Options) -> None:
        self.notes.update({storable(note): count for note, count in options.notes.items()})
        self.report["used"] = {aspect: list(map(storable, values)) for aspect, values in options.used.items()}

    def find(self, texts: Sequence[Text]) -> list[list[Span]]:
        # A label that the project lacks must not hide a shorter match that has one of its own.
        matcher = self.matcher.relabelled(dict.fromkeys(set(self.matcher.labels) - self.edition.label_ids.keys()))
        definitions, found = _found_by_the_rules({text.document for text in texts}), []
        for document, own in groupby(texts, lambda text: text.document):
            finder = MentionFinder(definitions[document])
            found += [matcher.find(text.text, text.start, finder.find(text.text, text.start)) for text in own]
        return found


def _found_by_the_rules(documents: Collection[int]) -> dict[int, list[Definition]]:
    """People's own pairs are left out, or a held-out passage's gold would reach its suggestions."""
    columns = ("document", "full_start", "full_end", "short_start", "short_end", "full_name", "short_name")
    definitions = defaultdict(list)
    for row in FoundPair.objects.filter(document__in=documents).values_list(*columns):
        definitions[row[0]].append(Definition(Pair(row[1:3], row[3:5]), *row[5:]))
    return definitions


class TermFinder(MatchFinder):
    def items(self, files: Sequence[Upload]) -> Iterator[Item]:
        settings, known = self.edition.settings, vocabulary_now(self.project.pk).keys
        # With one label in the project, a plain list can mean no other.
        label = settings.get("label") or (next(iter(known)) if len(known) == 1 else None)
        options = Options(separator=settings.get("separator", ""))
        with uploaded(files, settings.get("encoding", ""), options) as (source,):
            yield from read_term_list(source, known, label)
        self._account_for(options)


class PatternFinder(MatchFinder):
    def items(self, files: Sequence[Upload]) -> Iterator[Item]:
        settings, options = self.edition.settings, Options()
        yield from (Pattern(**one) for one in settings.get("patterns", ()))
        with uploaded(files, settings.get("encoding", ""), options) as sources:
            for source in sources:
                yield from read_patterns(source)
        self._account_for(options)


class BranchFinder(MatchFinder):
    def items(self, files: Sequence[Upload]) -> Iterable[Item]:
        terms = _terms_of_branches(self.project, self.edition.settings)
        self.report["used"] = {"graph": [self.project.graph.name if self.project.graph else ""]}
        return terms


def check_graph(project: Project, user: User, settings: dict[str, Any]) -> None:
    _terms_of_branches(project, settings)


def _terms_of_branches(project: Project, settings: dict[str, Any]) -> Iterator[Term]:
    """An unknown id is refused at once, before any term is read."""
    from models_ml.graphs.branches import terms_under  # NumPy is large for a web process that may never need it

    if project.graph is None:
        raise BynameError(_("The project has no graph. Attach one on the Models page."))
    graph, prefix = local_graph(project.graph), settings.get("prefix", "")
    graph.check_prefix(prefix)
    return terms_under(graph, settings["branches"], prefix)
