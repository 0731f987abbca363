"""Labelling many places at once. In people's work that adds revisions; elsewhere, only suggestions."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from annotator.models import Annotator, ChangeSet
from annotator.queries.search import Hit, Search, in_context
from annotator.services.activity import log
from annotator.services.trust import relearn_if_any
from annotator.shapes.corpus import Changed, HitJson
from annotator.shapes.requests import BulkChange
from annotator.store import changes
from annotator.store.changes import Edit, Staging
from annotator.store.passages import PassageState
from annotator.store.verdicts import Decision
from annotator.store.vocabulary import vocabulary_now
from models_ml.content import Content, Decided
from models_ml.errors import BynameError
from models_ml.moves import moves_since
from models_ml.passages import covered
from models_ml.records import Range, Span
from models_ml.relations import span_ends

MOST_PASSAGES = 20_000  # in one change, whose request waits until it is whole
EXAMPLES, SPELLINGS = 10, 50


class _Effect(NamedTuple):
    """On one passage."""

    spans: int
    suggestions: int
    examples: list[HitJson]
    spellings: list[str]  # the text of each place


def change_in_bulk(viewer: Annotator, user: User, wanted: BulkChange) -> Changed:
    """Label every whole-word match, or relabel or delete every span found. A preview changes nothing."""
    project = viewer.project
    if wanted.preview:
        editor = _Editor(viewer, wanted)
        edits = (editor.edit(state, hits) for state, hits in editor.matches())
        return _summary({index: edit.outcome for index, edit in enumerate(edits) if edit})
    with changes.taking_turn(project, ChangeSet.Kind.BULK, user.pk) as change:
        project.labels_stamp = vocabulary_now(project.pk).stamp  # a merge may have had the turn before
        editor = _Editor(viewer, wanted)
        staging = Staging(change, editor.plan)
        with staging.staged([state.id for state, _ in editor.matches()]):
            summary = _summary(staging.outcomes)
            if summary["passages"]:
                change.description, summary["change"] = wanted.terms.q, change.pk
                changes.show(change)
                log(
                    project,
                    user,
                    f"bulk-{wanted.action}",
                    {"label": wanted.to, "passages": summary["passages"]},
                    change,
                )
    if summary["spans"]:
        relearn_if_any(project)
    return summary


def _summary(effects: Mapping[int, _Effect]) -> Changed:
    examples = (example for _, effect in sorted(effects.items()) for example in effect.examples)
    spellings = Counter(text for _pk, effect in sorted(effects.items()) for text in effect.spellings)
    return Changed(
        passages=len(effects),
        spans=sum(effect.spans for effect in effects.values()),
        suggestions=sum(effect.suggestions for effect in effects.values()),
        examples=list(islice(examples, EXAMPLES)),
        spellings=dict(spellings.most_common(SPELLINGS)),
        change=None,
    )


class _Editor:
    """Works out what a bulk change does to a passage."""

    def __init__(self, viewer: Annotator, wanted: BulkChange) -> None:
        self.action, terms = wanted.action, wanted.terms
        vocabulary = vocabulary_now(viewer.project_id)
        self.to, self.merged = vocabulary.keys.get(wanted.to, ""), vocabulary.merged
        self.has_relation_types = vocabulary.declared.has_had_relation_types
        if self.action != "delete" and not self.to:
            raise BynameError(
                _("The project has no label called {name}.").format(name=wanted.to)
                if wanted.to
                else _("Choose a label.")
            )
        if self.action == "label" and (terms.names_spans or not terms.q):
            raise BynameError(
                _("To label matches, search for a text, with no label, role, source, relation or attribute.")
            )
        if not terms.q and not terms.names_spans:
            raise BynameError(_("Search for a text, a label, a role, a source, a relation or an attribute first."))
        if self.action == "label":
            self.search = Search(viewer, replace(terms, whole=True))
        else:
            self.search = Search(viewer, terms, spans_only=True)
        self.moves_whole_label = self.action == "relabel" and terms.asks_only_for(terms.label)

    def matches(self) -> Iterator[tuple[PassageState, list[Hit]]]:
        for count, match in enumerate(self.search.hits(batch=1000), 1):
            if count > MOST_PASSAGES:
                raise BynameError(
                    _("More than {most:,} passages match. Narrow the search, or merge the labels.").format(
                        most=MOST_PASSAGES
                    )
                )
            yield match

    def plan(self, states: list[PassageState]) -> dict[int, Edit[_Effect]]:
        """The hits are found again, in the passages as they are while they are held."""
        candidates = self.search.among([state.id for state in states])
        edits = {state.id: self.edit(state, self.search.hits_in(state)) for state in states if state.id in candidates}
        return {pk: edit for pk, edit in edits.items() if edit}

    def edit(self, state: PassageState, hits: list[Hit]) -> Edit[_Effect] | None:
        copies, touched = [], set[Range]()
        for opinion in state.standing.in_use():
            if self.search.terms.annotator in ("", opinion.name):
                edited = self._edited(opinion.content, hits, state.vocabulary.names)
                if differing := set(edited.spans) ^ set(opinion.content.spans):
                    copies.append(opinion.carried(edited))
                    touched.update(span.range for span in differing)
        decisions = self._decisions(state, hits)
        touched.update(decision.range for decision in decisions)
        offered = self._offered(state, hits)
        if not copies and not decisions and not offered:
            return None
        places = touched.union(span.range for span in offered)
        shown = [hit for hit in hits if hit.range in places][:EXAMPLES]
        spellings = [state.text_at(place) for place in sorted(places)]
        effect = _Effect(len(touched), len(offered), list(in_context(state, shown)), spellings)
        return Edit(effect, copies, Content.of(offered) if offered else None, decisions=decisions)

    def _offered(self, state: PassageState, hits: list[Hit]) -> list[Span]:
        """Not where a verdict would keep it from being shown."""
        if self.action != "label" or not state.flags.open:
            return []
        names = state.vocabulary.names
        undecided = state.verdicts.relabel(names).undecided(Span(*hit.range, names.get(self.to)) for hit in hits)
        return [span.labelled(self.to) for span in undecided]

    def _decisions(self, state: PassageState, hits: list[Hit]) -> list[Decision]:
        """A single span that is deleted becomes rejected for its label, or it would be suggested again."""
        found, names, copies = set(hits), state.vocabulary.names, []
        own = (one for one in state.standing_decisions if self.search.terms.annotator in ("", one.name))
        for decision in own if self.action != "label" else ():
            label = decision.decided and decision.decided.label
            if label and (decision.range, names.get(label)) in found:
                if self.action == "delete":
                    copies.append(decision.carried(Decided(decision.range, None, frozenset([label]))))
                elif names.get(label) != names.get(self.to):
                    copies.append(decision.carried(Decided(decision.range, self.to)))
        return copies

    def _edited(self, content: Content, hits: list[Hit], names: Mapping[str, str]) -> Content:
        if self.action == "label":
            places = [hit.range for hit in hits if content.covers(hit.range)]
            taken = covered(places, (span.range for span in content.spans))
            free = (part for part, is_taken in zip(places, taken, strict=True) if not is_taken)
            new = (content.unasked(Span(*part, self.to, source="bulk")) for part in free)
            return content.with_spans([*content.spans, *new])
        found = set(hits)
        spans, moved = [], set()
        for span in content.spans:
            name = names.get(span.label or "")
            if (span.range, name) not in found or (self.action == "relabel" and name == names.get(self.to)):
                spans.append(span)
            elif self.action == "relabel":
                spans.append(content.unasked(replace(span, label=self.to, source="bulk"), was=span))
                moved.add((span.range, name))
        edited = content.with_spans(spans)
        if moved and self.has_relation_types:
            edited = replace(edited, moved=moves_since(edited.spans, [(content.spans, content.moved)], self.merged))
        if moved and content.relations:
            ends = (end for relation in content.relations for end in span_ends(relation))
            followed = {(place, label) for place, label in ends if (place, names.get(label or "")) in moved}
            edited = edited.with_ends_relabelled(followed, self.to)
        # As in a merge: text that was reviewed for a label is reviewed for the one that all its spans now have.
        was_reviewed = not self.search.labels.isdisjoint(content.coverage[0].labels)
        return edited.reviewed_for(more=[self.to]) if self.moves_whole_label and was_reviewed else edited
