"""Learning relations, attributes and inner spans."""

import json
from dataclasses import replace

import pytest

from models_ml.corpus import places_in, prepare
from models_ml.errors import BynameError
from models_ml.formats.fields import to_json
from models_ml.neural import folders
from models_ml.neural.graphs import load_graph
from models_ml.neural.learning import held_out_scores, keeping_gold
from models_ml.neural.training import train, train_on
from models_ml.records import Record, Relation, Span
from models_ml.scheme import Attribute, RelationType, Scheme
from models_ml.settings import Settings
from models_ml.structure.span_relations import MOST_PARTNERS
from tests.samples import corpus, marked
from tests.structured import PEOPLE, answers, homes, payments

pytestmark = pytest.mark.slow

QUICK = Settings(encoder="none", epochs=12, hidden_size=24, learning_rate=0.01, dropout=0.1)
HASTY = replace(QUICK, epochs=1)  # where only the heads matter
PERSON = frozenset({"PER"})


@pytest.fixture(scope="module")
def tagger():
    return train(payments(40), QUICK)


def documents_of(records):
    return [prepare(record) for record in records]


def as_json(records):
    return [to_json(record) for record in records]


def test_it_learns_all_that_a_few_dozen_records_hold(tagger):
    scores = tagger.evaluate(payments(30, seed=1))
    assert scores["f1"] > 95
    assert scores["relations"]["types"]["paid"]["f1"] > 90
    assert scores["inner"]["recall"] > 90 < scores["inner"]["precision"]
    assert scores["attributes"]["absent"]["values"]["true"]["f1"] > 90
    assert scores["attributes"]["mood"]["accuracy"] > 90
    assert tagger.scheme.relation_types == (RelationType("paid", True, PERSON, PERSON),)
    assert (tagger.report["inner_spans"], tagger.report["nested_spans_left_out"]) == (40, 0)


def test_predictions_have_confidences_and_doubt(tagger):
    texts = "A sad Ana was paid by Ben at the Bank of Lima without Eli.", "Ana Ben Cleo Dev Eli Fay."
    usual, strange = tagger.predict(documents_of(map(Record, texts)))
    (relation,) = usual.relations
    assert (relation.head, relation.tail) == ((22, 25), (6, 9))
    assert 0.5 < relation.confidence <= min(span.confidence for span in usual.spans[:2])
    assert [span.label for span in usual.spans] == ["PER", "PER", "ORG", "LOC", "PER"]
    assert usual.spans[0].attributes == (("mood", "sad"),)
    assert [name for name, _ in usual.spans[0].attribute_confidences] == ["absent", "mood"]
    assert usual.spans[2].attribute_confidences == ()
    assert 0 < usual.structure_doubt < strange.structure_doubt


def test_given_spans_stay_and_the_files_answers_are_not_read(tagger):
    records = payments(8, seed=2)
    for record in records:  # one that the tagger would find is missing, and one that it would not is there
        record.spans = [replace(span, concept="Q1") for span in record.spans if span.label != "LOC"]
        record.spans.append(Span(0, 1, "OTHER", attributes=(("kept", True),)))
    misleading = [
        replace(
            record,
            spans=[replace(span, attributes=(("absent", True),)) for span in record.spans[:2]] + record.spans[2:],
            relations=[Relation(record.spans[0].range, record.spans[3].range, "paid")],
        )
        for record in records
    ]
    tagged = list(tagger.tag(records, given_spans=True))
    assert as_json(tagger.tag(misleading, given_spans=True)) == as_json(tagged)
    for record, result in zip(records, tagged, strict=True):
        assert [replace(span, attributes=()) for span in result.spans] == [
            replace(span, attributes=()) for span in record.spans
        ]
        assert result.spans[-1] == record.spans[-1]
        assert result.relations == record.relations
    (unreviewed,) = tagger.tag([Record("Ana paid Ben.")], given_spans=True)
    assert (unreviewed.spans, unreviewed.relations) == (None, None)


def test_spans_with_the_same_offsets_are_told_apart_by_label(tagger):
    record = marked("A sad [Ana|PER] paid [Ben|PER] at the [Bank of Lima|ORG] beside [Eli|PER].")
    record.spans.insert(0, replace(record.spans[0], label="ORG"))
    (tagged,) = tagger.tag([record], given_spans=True)
    assert tagged.relations == [Relation((6, 9), (15, 18), "paid", head_label="PER")]


def test_a_saved_model_predicts_the_same_and_a_damaged_one_is_refused(tagger, tmp_path):
    folders.save(tagger, tmp_path)
    records = payments(5, seed=3)
    loaded = folders.load(tmp_path)
    assert loaded.scheme == tagger.scheme
    assert as_json(loaded.tag(records)) == as_json(tagger.tag(records))
    (tmp_path / "structure.safetensors").write_bytes(b"")
    with pytest.raises(BynameError, match=r"structure\.safetensors"):
        folders.load(tmp_path)


def test_the_heads_leave_the_tagger_as_it_is_without_them(tagger):
    flat = train_on(documents_of(payments(40)), QUICK, nested=False)
    assert folders.to_files(flat)["weights.safetensors"] == folders.to_files(tagger)["weights.safetensors"]
    files = folders.to_files(train(corpus(3), HASTY))
    assert list(files) == ["weights.safetensors", "model.json"]
    assert json.loads(files["model.json"])["format"] == 1


def test_the_same_seed_gives_the_same_heads(tagger):
    assert train(payments(40), QUICK).structure.to_bytes() == tagger.structure.to_bytes()


@pytest.mark.parametrize("way", ["no relations key", "named as unknown"])
def test_what_nobody_looked_for_is_not_learned_as_absent_or_scored(way):
    def unknown(record):
        whole = [(0, len(record.text))]
        spans = [replace(span, attributes=()) for span in record.spans]
        record = replace(record, spans=spans, unknown_attributes={"absent": whole}, relations=None)
        return record if way == "no relations key" else replace(record, relations=[], unknown_relations={"paid": whole})

    older = list(map(unknown, payments(150, seed=4)))
    model, new = train([*older, *payments(30)], HASTY), payments(20, seed=1)
    scores = model.evaluate(new, given_spans=True)
    assert scores["relations"]["recall"] > 90 < scores["attributes"]["absent"]["recall"]
    with_older = model.evaluate([*new, *older[:20]], given_spans=True)
    assert (with_older["relations"], with_older["attributes"]) == (scores["relations"], scores["attributes"])


def test_a_declared_scheme_decides_what_is_learned_and_allowed():
    paid, mood = RelationType("paid", False, PERSON, PERSON), Attribute("mood", PERSON, ("glad", "sad", "calm"), "calm")
    scheme = Scheme((paid, RelationType("owns")), (mood, Attribute("tall")))
    model = train_on(documents_of(payments(40)), HASTY, scheme=scheme)
    assert model.scheme == Scheme((paid,), (mood,))
    records = payments(20, seed=1)
    relations = [relation for record in model.tag(records, given_spans=True) for relation in record.relations]
    assert all(relation.head < relation.tail for relation in relations)
    assert model.evaluate(records, given_spans=True)["relations"]["f1"] > 95


def test_an_attribute_with_one_value_is_not_learned_and_the_report_says_so():
    records = [replace(one, spans=[replace(s, attributes=(("kind", "x"),)) for s in one.spans]) for one in corpus(3)]
    model = train(records, HASTY)
    assert model.structure is None
    assert model.report["notes"] == [
        "The attribute kind was not learned, because its examples all have the same value."
    ]


def test_a_relation_may_reach_the_next_passage():
    model = train(answers(40), HASTY)
    assert model.evaluate(answers(20, seed=1), given_spans=True)["relations"]["f1"] > 90
    record = next(record for record in answers(20, seed=1) if record.relations)
    for number in range(2):  # the other passage is accepted, and not asked about
        (prediction,) = model.predict([prepare(record)], [(0, number)], given=True)
        assert prediction.relations == record.relations


def test_relations_beyond_its_reach_are_left_out():
    record = marked("Then [Ana|PER] called. " + "It was dark. " * 5 + "Then [Ben|PER] answered.")
    record.relations = [Relation(record.spans[0].range, record.spans[1].range, "answers")]
    model = train([record], HASTY)
    assert not model.scheme
    assert "relations" not in model.report
    assert "The relation type answers was not learned" in model.report["notes"][0]
    assert next(model.tag([record])).relations is None


@pytest.mark.parametrize("linked", [True, False])
def test_relations_of_a_whole_document_end_in_concepts_or_entities(linked):
    model, records = train(homes(40, linked=linked), QUICK), homes(15, seed=1, linked=linked)
    assert [one.relations for one in model.tag(records, given_spans=True)] == [one.relations for one in records]
    assert model.evaluate(records)["document_relations"]["f1"] > 90
    (tagged,) = model.tag("Once Ana flew over Lima. Now Ana lives in Oslo.")
    (relation,) = tagged.relations
    ends = [[s.range for s in tagged.spans if s.entity == end] for end in (relation.head, relation.tail)]
    assert ends == [[(5, 8), (29, 32)], [(42, 46)]]


def test_a_files_undirected_relation_of_a_document_is_known_by_its_sorted_ends():
    records = homes(40)
    for record in records:  # Ana and Lima are in this order, but not Hana and Arica
        record.spans = [replace(span, label="THING") for span in record.spans]
        record.relations = [Relation(*sorted((one.head, one.tail)), "with") for one in record.relations]
    model = train(records[:30], HASTY)
    assert [kind.directed for kind in model.scheme.relation_types] == [False]
    assert [one.relations for one in model.tag(records[30:], given_spans=True)] == [
        one.relations for one in records[30:]
    ]


def test_a_span_that_is_given_twice_is_not_related_to_itself(tagger):
    record = marked("A sad [Ana|PER] paid [Ben|PER] at the [Bank of Lima|ORG] beside [Eli|PER].")
    (tagged,) = tagger.tag([replace(record, spans=record.spans * 2)], given_spans=True)
    assert (len(tagged.spans), tagged.relations) == (8, [Relation((6, 9), (15, 18), "paid")])


def test_held_out_scores_count_only_what_is_held_out(tagger):
    records = payments(20, seed=1)
    scores, _ = held_out_scores(tagger, keeping_gold(documents_of(records), lambda place: place[0] < 10))
    assert scores["relations"]["support"] == sum(len(record.relations) for record in records[:10])
    assert scores["inner"]["support"] == 10
    assert sum(value["support"] for value in scores["attributes"]["mood"]["values"].values()) == 10
    assert scores["relations"]["f1"] > 90 < scores["inner"]["f1"]


def test_a_document_that_is_kept_in_part_keeps_no_relations_of_the_whole():
    documents = documents_of(homes(2))
    first, second = keeping_gold(documents, lambda place: place != (1, 0))
    assert (first.whole_relations, second.whole_relations) == (documents[0].whole_relations, None)
    assert keeping_gold(documents, lambda _: True, lambda at: at == 1)[0].whole_relations is None


def test_a_passage_with_hundreds_of_spans_gives_a_bounded_number_of_candidates(tagger):
    record = marked(" paid ".join(f"[{PEOPLE[number % 8]}|PER]" for number in range(400)))
    documents = [prepare(replace(record, sentences=[(0, len(record.text))]))]
    (prediction,) = tagger.predict(documents, places_in(documents), given=True)
    assert len(prediction.spans) == 400
    assert all(abs(one.head[0] - one.tail[0]) <= 10 * MOST_PARTNERS for one in prediction.relations)


@pytest.mark.parametrize("options", [{}, {"finetune": True}, {"model": "kawr"}])
def test_it_learns_on_a_frozen_or_tuned_encoder_and_with_a_graph(tiny_encoder, tmp_path, options):
    (tmp_path / "names.csv").write_text("Lima,town\nOslo,town\nAna,person\n")
    graph = load_graph(tmp_path / "names.csv", tmp_path) if "model" in options else None
    folders.save(train(payments(40), replace(HASTY, encoder=tiny_encoder, **options), graph=graph), tmp_path / "model")
    assert folders.load(tmp_path / "model").evaluate(payments(20, seed=1), given_spans=True)["relations"]["f1"] > 85
