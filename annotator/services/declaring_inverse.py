"""Undoing what an import declared: relation types and attributes, and the choices and labels that it gave others."""

from collections.abc import Iterable
from typing import Any

from annotator.models import ChangeSet, Passage
from annotator.models.document_relations import DocumentSuggestion
from annotator.models.projects import Declaration
from annotator.queries.document_queue import whose_work_has
from annotator.services.scheme_rules import LABEL_LISTS, set_choices
from annotator.store import changes, scheme, suggestions
from annotator.store.document_links import unpack_links
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import UNSAID, Content


class Undeclaring:
    """What other work or a suggestion has stays, as does what has guidelines.

    Make it after the `Staging`, and tell it what that sees.
    """

    def __init__(self, change: ChangeSet, addition: ChangeSet | None) -> None:
        self._change, self._project = change, change.project
        self._added = set(map(str, change.details.get("declarations", ())))
        self._widened: dict[str, dict[str, list[Any]]] = change.details.get("widened", {})
        self._used: set[tuple[str, str]] = set()  # each a declaration's key, with a stored value as text or with none
        if self._added or self._widened:
            self._look_elsewhere(addition)

    def _look_elsewhere(self, addition: ChangeSet | None) -> None:
        """The passages of its `addition` are passed over, since only the plan knows what will be left on those."""
        elsewhere = Passage.objects.filter(project=self._project, document__change_set__complete=True)
        own_suggestions = set(addition.suggestions.values_list("pk", flat=True)) if addition else set()
        if addition:
            elsewhere = elsewhere.exclude(pk__in=addition.revisions.values("passage"))
        self._used |= changes.declared_ever_in(elsewhere.exclude(document__change_set=self._change))
        offered = suggestions.outside_import(self._project.pk, self._change.pk)
        self.keep_what_is_in(one.content for one in offered if one.id not in own_suggestions)
        of_imports = DocumentSuggestion.objects.filter(change_set__project=self._project, change_set__complete=True)
        others = of_imports.exclude(change_set__in=[one for one in (self._change, addition) if one])
        for links in others.values_list("links", flat=True).iterator():
            self._used.update((link.type, "") for link in unpack_links(links))

    def keep_what_is_in(self, contents: Iterable[Content]) -> None:
        for content in contents:
            self._used.update((relation.label, "") for relation in content.relations)
            values = (item for span in content.spans for item in span.attributes)
            self._used.update((key, str(value)) for key, value in values if value != UNSAID)

    def take_away(self, labels: set[str]) -> set[str]:
        """Hold the project, and hide the import first. Of its `labels`, this gives those that no declaration needs."""
        described = self._project.declarations.exclude(guidelines="").values_list("pk", flat=True)
        unused = self._added - {key for key, _ in self._used} - set(map(str, described))
        if going := [key for key in unused if whose_work_has(self._project, key) is None]:
            scheme.retire(self._project, list(map(int, going)))
        for declaration in self._project.declarations.filter(pk__in=list(self._widened)):
            self._narrow(declaration, self._widened[str(declaration.pk)])
        declared = vocabulary_now(self._project.pk).declared
        lists = (getattr(row, column) for row in declared.needing_one_of(labels) for column in LABEL_LISTS)
        allowed = ({str(pk) for pk in declared.label_ids(chosen)} for chosen in lists)
        return labels.difference(*(keys for keys in allowed if keys <= labels))

    def _narrow(self, declaration: Declaration, gained: dict[str, list[Any]]) -> None:
        """A later import may have counted on the labels, and somebody may have made a choice the default."""
        later = self._project.change_sets.filter(kind=ChangeSet.Kind.IMPORT, complete=True, pk__gt=self._change.pk)
        vocabulary = vocabulary_now(self._project.pk)
        for column in LABEL_LISTS if not later.exists() else ():
            left = [pk for pk in getattr(declaration, column) if pk not in gained.get(column, ())]
            if any(str(pk) in vocabulary.names for pk in left):
                setattr(declaration, column, left)
        unused = {code for code in gained.get("choices", ()) if (str(declaration.pk), code) not in self._used}
        choices = [one for one in declaration.choices if one[0] not in unused or one[0] == declaration.default]
        set_choices(declaration, choices)
        scheme.save(declaration)
