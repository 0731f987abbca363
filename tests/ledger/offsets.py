"""Between the model's offsets, which count words, and the product's. Every word has three letters."""

WIDTH = 4  # of a word and the space after it


def characters(start, end):
    return [start * WIDTH, end * WIDTH - 1]


def words(start, end):
    assert start % WIDTH == 0 and end % WIDTH == WIDTH - 1, f"{start}-{end} is not on the borders of words"
    return start // WIDTH, (end + 1) // WIDTH


def words_in(ranges):
    """A range may take in the space before it or after it."""
    return {word for start, end in ranges for word in range((start + 1) // WIDTH, (end + 1) // WIDTH)}


def spans_json(spans, attributes=()):
    """`attributes` gives the values of some of the spans."""
    return [
        dict(zip(("start", "end", "label"), (*characters(*span[:2]), span[2]), strict=True))
        | ({"attributes": attributes[span]} if span in attributes else {})
        for span in spans
    ]


def spans_from(items):
    return [(*words(span["start"], span["end"]), span["label"]) for span in items]


def attributes_from(items):
    spans = zip(spans_from(items), items, strict=True)
    return {span: item["attributes"] for span, item in spans if "attributes" in item}


def relations_json(relations):
    return [
        {"head": characters(*head[:2]), "tail": characters(*tail[:2]), "label": kind}
        | {key: name for key, name in (("head_label", head[2]), ("tail_label", tail[2])) if name}
        for head, tail, kind in relations
    ]


def relations_from(work):
    """Of a record, a passage or a revision. None if it says nothing of them."""
    if "relations" not in work:
        return None
    return [
        (*((*words(*item[end]), item.get(f"{end}_label")) for end in ("head", "tail")), item["label"])
        for item in work["relations"]
    ]


def pairs_json(pairs):
    return [{"full": characters(full, full + 1), "abbreviation": characters(short, short + 1)} for full, short in pairs]


def pairs_from(items):
    return [(words(*pair["full"])[0], words(*pair["abbreviation"])[0]) for pair in items]
