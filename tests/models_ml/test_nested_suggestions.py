"""Which suggested spans may lie inside others."""

from itertools import combinations

from models_ml.records import Span, contains, overlaps
from models_ml.suggesters.combining import combine
from models_ml.suggesters.nesting import Nest
from models_ml.suggesters.trust import MODEL, Trust

TEXT, BANK, LIMA = "Bank of Lima Norte", Span(0, 12, "ORG", confidence=0.9), Span(8, 12, "LOC", confidence=0.9)


def test_a_nest_admits_just_what_neither_crosses_nor_repeats():
    places = list(combinations(range(6), 2))
    for taken in combinations(places, 2):
        for place in places:
            rivals = [other for other in taken if overlaps(other, place)]
            nests = all(other != place and (contains(other, place) or contains(place, other)) for other in rivals)
            assert Nest(taken).admits(place) == nests


def test_a_span_nests_only_if_its_source_put_it_inside_another():
    def shown(**offers):
        return [span.range for span in combine(TEXT, 0, offers, Trust())]

    assert shown(**{MODEL: [BANK, LIMA]}, terms=[LIMA]) == [BANK.range, LIMA.range]
    assert shown(**{MODEL: [BANK]}, terms=[LIMA]) == [BANK.range]
