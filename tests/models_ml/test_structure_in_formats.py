"""Relations, attributes and nested spans in every format that can be written."""

from models_ml.formats.fields import from_json, to_json


def test_a_record_keeps_confidences_and_what_is_unknown():
    given = {
        "text": "Ada runs Tide. Bo left.",
        "spans": [
            {"start": 0, "end": 3, "label": "PER", "attributes": {"a": "x"}, "attribute_confidences": {"a": 0.75}},
            {"start": 9, "end": 13, "label": "ORG"},
        ],
        "relations": [{"head": [0, 3], "tail": [9, 13], "label": "runs", "confidence": 0.5}],
        "meta": {},
        "unknown_relations": {"owns": [(15, 23)]},
        "unknown_attributes": {"a": [(15, 23)]},
    }
    assert to_json(from_json(given)) == given
