"""A project's gold labels, or a snapshot's, as the documents that models learn from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

from annotator.models import Project, Snapshot
from annotator.queries.corpus import Reader, Sentence, gold_of, sentences_of, with_accepted_work
from annotator.queries.document_records import DocumentRelater
from annotator.queries.model_names import names_in, renamed_record
from annotator.queries.register_records import EntityNamer
from annotator.queries.snapshots import snapshot_records
from annotator.store.corpus import StoredDocument
from annotator.store.vocabulary import vocabulary_now
from models_ml.corpus import Document, Place, prepare
from models_ml.neural.learning import keeping_gold
from models_ml.passages import covered
from models_ml.records import Record
from models_ml.renaming import Renaming
from models_ml.scheme import Scheme


@dataclass
class Labelled:
    label_ids: dict[str, int]  # by the names that the documents have
    scheme: Scheme  # likewise
    renaming: Renaming  # from the project's keys to those names
    documents: list[Document] = field(default_factory=list)
    held_out: set[Place] = field(default_factory=set)
    revision_ids: list[int] = field(default_factory=list)  # of what is not held out
    verdict_ids: list[int] = field(default_factory=list)  # likewise
    # These are not known of a snapshot:
    document_revision_ids: list[int] = field(default_factory=list)
    reviewed_for: Counter[str] = field(default_factory=Counter)  # passages, by the key of a type or an attribute
    document_ids: list[int] = field(default_factory=list)
    revisions: dict[Place, int] = field(default_factory=dict)  # a gold one for each

    @property
    def relation_ids(self) -> dict[str, int]:
        return {name: int(key) for key, name in self.renaming.types.items()}

    @property
    def attribute_ids(self) -> dict[str, int]:
        return {name: int(key) for key, name in self.renaming.attributes.items()}

    @classmethod
    def of(cls, project: Project, wide: bool) -> "Labelled":
        reader = Reader(project)
        data = cls(reader.label_ids, reader.scheme, reader.renaming)
        namer = EntityNamer(project) if any(kind.of_document for kind in reader.scheme.relation_types) else None
        relater = DocumentRelater(reader, namer)
        for page in reader.pages(with_accepted_work(project)):
            if namer:
                namer.turn_to([document.id for document in page])
            for document in page:
                gold = gold_of(document)
                record = reader.record(document, gold)
                if namer:
                    relater.complete(document, record, name_all=True)
                data._note(document, sentences_of(document, gold))
                data._add(record, wide, [part.range for part in document.parts if part.held_out])
        return data

    def _note(self, document: StoredDocument, sentences: Iterable[Sentence]) -> None:
        """Where the next document's work comes from."""
        at = len(self.documents)
        for index, sentence in enumerate(sentences):
            if not sentence.pieces:
                continue
            self.revisions[at, index] = sentence.pieces[0].opinion.id
            if sentence.part.held_out:
                self.held_out.add((at, index))
            else:
                self.revision_ids += [piece.opinion.id for piece in sentence.pieces]
                self.reviewed_for.update(names_in(sentence.pieces[0].content.coverage[0].scheme))
        learned = [part for part in document.parts if not part.held_out]
        self.verdict_ids += [one.id for part in learned for one in part.standing_decisions]
        if not document.parts[0].held_out:
            self.document_revision_ids += document.of_whole.revision_ids
            self.reviewed_for.update({key: len(learned) for key, own in document.of_whole.types.items() if own.gold})
        self.document_ids.append(document.id)

    @classmethod
    def frozen(cls, snapshot: Snapshot, wide: bool) -> "Labelled":
        """Its relation types and attributes are as they are now, less those that were added or deleted since."""
        declared = vocabulary_now(snapshot.project_id).declared
        present = declared.scheme_with(Reader(snapshot.project, snapshot.label_ids).names)
        to_keys = declared.from_names(
            snapshot.relation_ids or declared.relation_ids, snapshot.attribute_ids or declared.attribute_ids
        )
        to_keys = replace(to_keys, values={**to_keys.values, **(snapshot.choice_codes or {})})
        names = {declared.rows[key].name for key in (*to_keys.types.values(), *to_keys.attributes.values())}
        scheme = Scheme(
            tuple(kind for kind in present.relation_types if kind.name in names),
            tuple(attribute for attribute in present.attributes if attribute.name in names),
        )
        data = cls(snapshot.label_ids, scheme, declared.to_names)
        data.revision_ids, data.verdict_ids = snapshot.revision_ids, snapshot.verdict_ids or []
        for at, record in enumerate(snapshot_records(snapshot)):
            renamed = renamed_record(renamed_record(record, to_keys), declared.to_names)
            data._add(renamed, wide, snapshot.held_out.get(str(record.id), []))
            for index, passage in enumerate(data.documents[at].passages):
                if passage.gold is not None and passage.held_out:
                    data.held_out.add((at, index))
                elif passage.gold is None and not passage.is_partial:
                    passage.held_out = True  # it may be: a snapshot says so only of text with work on it
        return data

    def _add(self, record: Record, wide: bool, held_out: Iterable[Sequence[int]]) -> None:
        """A verdict in held-out text is neither learned from nor scored against."""
        document = prepare(record, wide, ranges=record.sentences)
        is_apart = covered([one.range for one in document.passages], ((start, end) for start, end in held_out))
        for passage in compress(document.passages, is_apart):
            passage.held_out, passage.accepted, passage.rejected = True, (), ()
        self.documents.append(document)

    def to_learn(self) -> list[Document]:
        """A long document is held out in blocks, so the relations of a whole one go with its first passage."""
        return keeping_gold(
            self.documents,
            lambda place: place not in self.held_out,
            lambda at: not self.documents[at].passages[0].held_out,
        )

    def to_score(self) -> list[Document]:
        """The held-out passages, without the relations of whole documents."""
        return keeping_gold(self.documents, self.held_out.__contains__, lambda at: False)

    def to_score_whole(self) -> list[Document]:
        """The documents whose own relations are held out, with all their spans."""
        held_out = (document for at, document in enumerate(self.documents) if (at, 0) in self.held_out)
        return [document for document in held_out if document.whole_relations is not None]
