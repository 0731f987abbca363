"""The model's changes that can be undone. Making one does it, and `undo` takes it back."""

from typing import NamedTuple

from tests.ledger import model_moves, model_verdicts
from tests.ledger.model_documents import spans_in
from tests.ledger.model_labels import Refused
from tests.ledger.model_statements import Edit, Span, united, words_of
from tests.ledger.model_verdicts import Verdict


class Change:
    id = None  # the product's
    in_force = True
    label = None  # that was renamed, merged or deleted
    declaration = None  # that was changed or deleted

    def undo(self, project):
        """Gives the numbers of passages that were undone and kept."""
        if not self.in_force:
            raise Refused(409, "already undone")
        counts = self._revert(project)
        self.in_force = False
        return counts or (0, 0)


class Rename(Change):
    def __init__(self, project, label, name):
        project.labels.check_free(name, 400)
        self.label, self.old_name = label, label.name
        project.labels.rename(label, name)

    def _revert(self, project):
        later = project.changes[project.changes.index(self) + 1 :]
        if any(change.in_force and change.label is self.label for change in later):
            raise Refused(409, "a later change to the label")
        if self.label.deleted:
            raise Refused(409, "the label went with its import")
        project.labels.check_free(self.old_name, 409, but_for=self.label)
        project.labels.rename(self.label, self.old_name)


class Merge(Change):
    def __init__(self, project, label, into):
        if label is into:
            raise Refused(400, "into itself")
        self.label, label.merged_into = label, into

    def _revert(self, project):
        project.labels.check_free(self.label.name, 409)
        self.label.merged_into = None


class Deletion(Change):
    def __init__(self, project, label):
        for passage in project.passages:
            if any(span.label.now is label for one in passage.document.in_use(passage.words) for span in one.spans):
                raise Refused(400, "the label is in use")
            if any(verdict.label.now is label for verdict in model_verdicts.accepted(passage.document)):
                raise Refused(400, "a single span has the label")
        self.label, label.deleted = label, True

    def _revert(self, project):
        project.labels.check_free(self.label.name, 409)
        self.label.deleted = False


class DeclarationEdit(Change):
    """Of its name, its direction or its default."""

    def __init__(self, project, declaration, field, value):
        self.declaration, self.field, self.old, self.made_at = (
            declaration,
            field,
            getattr(declaration, field),
            project.tick(),
        )
        self._set(project, value, 400, since=0)

    def _set(self, project, value, status, since):
        declaration = self.declaration
        if self.field == "name":
            project.declarations.check_free(declaration.kind, value, status, but_for=declaration)
            declaration.former_names.append(declaration.name)
        if self.field == "directed" and value and any(one.said_at > since for one in _uses_of(project, declaration)):
            raise Refused(status, "nobody has said which way its relations run")
        setattr(declaration, self.field, value)

    def _revert(self, project):
        _refuse_for_later_changes(project, self)
        if self.declaration.deleted:
            raise Refused(409, "it went with its import")
        self._set(project, self.old, 409, since=self.made_at)


class DeclarationDeletion(Change):
    def __init__(self, project, declaration, even_if_used):
        if not even_if_used and _uses_of(project, declaration):
            raise Refused(400, "it is in use")
        self.declaration, declaration.deleted = declaration, True

    def _revert(self, project):
        _refuse_for_later_changes(project, self)
        project.declarations.check_free(self.declaration.kind, self.declaration.name, 409)
        self.declaration.deleted = False


def _uses_of(project, declaration):
    in_use = (one for passage in project.passages for one in passage.document.in_use(passage.words))
    return [statement for statement in in_use if declaration in statement.declarations]


def _refuse_for_later_changes(project, own):
    later = project.changes[project.changes.index(own) + 1 :]
    if any(change.in_force and change.declaration is own.declaration for change in later):
        raise Refused(409, "a later change to the declaration")


class Terms(NamedTuple):
    q: str = ""  # one word
    label: str = ""
    annotator: str = ""
    document: str = ""


class Bulk(Change):
    def __init__(self, project, action, terms, to):
        self.action, self.terms, self.to = action, terms, project.labels.live.get(to)
        if action != "delete" and not self.to:
            raise Refused(400, "no such label")
        self.made_at = project.tick()
        self.edited, self.suggested = set(), set()  # places: each a document's key, a start and an end
        self.decided = set()  # likewise, of single spans
        for passage in project.passages:
            if terms.document in ("", passage.document.key):
                self._apply(project, passage)

    def passages(self, project):
        return passages_at(project, self.edited | self.suggested | self.decided)

    def _apply(self, project, passage):
        document = passage.document
        matches = {word for word in passage.words if document.text[word] == self.terms.q}
        if self.action == "label" and project.places_in(passage):
            undecided = (word for word in matches if not model_verdicts.excludes(document, word, self.to))
            self.suggested |= {(document.key, word, word + 1) for word in undecided}
        found = self._found_in(document)
        if self.action != "label":
            self._change_verdicts(passage, found)
        for statement in document.in_use(passage.words):
            if self.terms.annotator in ("", statement.who):
                spans = (
                    self._labelled(statement, matches) if self.action == "label" else self._changed(statement, found)
                )
                if spans != statement.spans:
                    moved = statement.moved
                    if self.action == "relabel" and project.declarations.has_had_types:
                        statement.moved = model_moves.moves_since(spans, [statement])
                    newly_reviewed = self._newly_reviewed(statement)
                    edit = Edit(
                        self, statement.spans, spans, newly_reviewed, statement.relations, (moved, statement.moved)
                    )
                    statement.relations = self._following(statement, found)
                    self.edited |= edit.places_in(document)
                    statement.edits += (edit,)
                    _alter(project, passage, statement, spans, statement.reviewed_for | edit.newly_reviewed)

    def _change_verdicts(self, passage, found):
        for old in model_verdicts.accepted(passage.document, self.terms.annotator):
            is_found = old.says and old.words <= passage.words and (*old.place, old.label.now.name) in found
            if is_found and (self.action == "delete" or old.label.now is not self.to):
                says = {"ruled_out": frozenset([old.label])} if self.action == "delete" else {"label": self.to}
                model_verdicts.add(passage.document, Verdict(old.who, old.place, change=self, **says))
                self.decided.add((passage.document.key, *old.place))

    def _found_in(self, document):
        q, label, who, _ = self.terms
        spans = spans_in(document.gold())
        if who:
            rulings = {word: document.ruling(word) for word in range(len(document.text))}
            spans = spans_in(document.accepted_by(who))
            spans |= spans_in({word: ruling for word, ruling in rulings.items() if ruling and ruling.who == who})
        spans |= {
            Span(*verdict.place, verdict.label) for verdict in model_verdicts.accepted(document, who) if verdict.says
        }
        return {
            span.shown
            for span in spans
            if label in ("", span.label.now.name) and (not q or q in document.text[span.start : span.end])
        }

    def _labelled(self, statement, matches):
        free = (matches & statement.words) - words_of(statement.spans)
        return statement.spans | {statement.unasked(Span(word, word + 1, self.to)) for word in free}

    def _changed(self, statement, found):
        hit = {span for span in statement.spans if span.shown in found}
        if self.action == "delete":
            return statement.spans - hit
        moved = {span for span in hit if span.label.now is not self.to}
        return united(
            statement.spans - moved | {statement.unasked(span._replace(label=self.to), span) for span in moved}
        )

    def _following(self, statement, found):
        """Its relations, whose ends keep to their spans."""
        moved = {span.shown for span in statement.spans if span.shown in found and span.label.now is not self.to}

        def follow(end):
            is_moved = end.label and not end.label.now.deleted and (end.start, end.end, end.label.now.name) in moved
            return end._replace(label=self.to) if is_moved and self.action == "relabel" else end

        return tuple(relation.with_ends(follow) for relation in statement.relations)

    def _newly_reviewed(self, statement):
        is_whole_label = self.action == "relabel" and self.terms == Terms(label=self.terms.label)
        was_reviewed = any(not old.now.deleted and old.now.name == self.terms.label for old in statement.reviewed_for)
        return frozenset([self.to] if is_whole_label and was_reviewed else []) - statement.reviewed_for

    def _revert(self, project):
        reverts, kept = [], set()
        for passage in project.passages:
            for statement in passage.document.in_use(passage.words):
                for edit in (edit for edit in statement.edits if edit.change is self):
                    if self._can_revert(passage.document, statement, edit):
                        reverts.append((passage, statement, edit))
                    else:
                        kept |= edit.places_in(passage.document)
        reverted = {place for passage, _, edit in reverts for place in edit.places_in(passage.document)}
        inverses = [
            (document, inverse)
            for document in project.documents.values()
            for verdict in document.verdicts
            if verdict.change is self and (inverse := model_verdicts.inverse(document, verdict))
        ]
        restored = {(document.key, *inverse.place) for document, inverse in inverses}
        undone = passages_at(project, reverted | restored | self.suggested)
        kept = passages_at(project, kept | (self.edited - reverted) | (self.decided - restored))
        if kept and not undone:
            raise Refused(409, "only kept passages remain")
        for document, inverse in inverses:
            model_verdicts.add(document, inverse)
        for passage, statement, edit in reverts:
            spans = united(statement.spans - (edit.after - edit.before) | (edit.before - edit.after))
            if edit.moved[0] != edit.moved[1]:
                statement.moved = model_moves.moves_since(spans, [statement], model_moves.as_stored)
            statement.relations = tuple(self._unfollowed(relation, edit) for relation in statement.relations)
            _alter(project, passage, statement, spans, statement.reviewed_for - edit.newly_reviewed)
        return len(undone), len(kept)

    def _unfollowed(self, relation, edit):
        places = {span[:2] for span in edit.before - edit.after}
        (before,) = (one for one in edit.relations if one.identity is relation.identity)
        head, tail = (
            old if end.label is self.to and end[:2] in places else end
            for end, old in zip(relation.ends, before.ends, strict=True)
        )
        return relation._replace(head=head, tail=tail)

    def _can_revert(self, document, statement, edit):
        if any(one.status == "accepted" and one.said_at > self.made_at for one in document.in_use(statement.words)):
            return False
        later = statement.edits[statement.edits.index(edit) + 1 :]
        if any(other.change.in_force and other.words & edit.words for other in later):
            raise Refused(409, "a later bulk change")
        added, removed = edit.after - edit.before, edit.before - edit.after
        if not added <= statement.spans or words_of(removed) & words_of(statement.spans - edit.after):
            return False  # a later change was undone, but was kept here
        if any(span.label.now.deleted for span in removed):
            raise Refused(409, "the label has been deleted")
        return True


def _alter(project, passage, statement, spans, reviewed_for):
    if (spans, reviewed_for) != (statement.spans, statement.reviewed_for):
        statement.spans, statement.reviewed_for, statement.altered_at = spans, reviewed_for, project.tick()
        passage.document.labels_ever_used |= {span.label for span in spans}
        passage.events[statement.who].append(None)


def passages_at(project, places):
    return {project.documents[key].passage_at(start) for key, start, _ in places if key in project.documents}
