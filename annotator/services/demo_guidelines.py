"""The demo's guidelines and examples.

In guidelines.md, the project's own come first, and each heading begins those of a label or a declaration.
"""

from importlib.resources import files

import regex

from annotator.models import Project
from annotator.services.examples import make_example
from annotator.shapes.guidelines import Labelling, NewExample
from models_ml.records import Span

# By the words that their passage begins with.
# untranslated: the demo's own data, which is English like its news
_EXAMPLES = {
    "The Harbour Safety Office (HSO)": "The full name and its abbreviation are two spans, and “The” is in neither.",
    "Judge Orla Fennimore": "The title is not part of the name.",
    "Hospitals in Manila": "“Hospitals” names no organisation.",
}
# untranslated: likewise
_COUNTER_EXAMPLES = {
    "The consumer price index": ("consumer price index", None, "It has an abbreviation, but it is a statistic."),
    "The company kept": ("The company", "Organisation", "These words refer to an organisation, and do not name it."),
}


def add_guidelines(project: Project) -> None:
    written = files("annotator").joinpath("demo/guidelines.md").read_text("utf-8")
    general, *parts = (part.strip() for part in regex.split(r"(?m)^# (.+)$", written))
    Project.objects.filter(pk=project.pk).update(guidelines=general)
    for name, text in zip(parts[::2], parts[1::2], strict=True):
        project.labels.filter(name=name).update(guidelines=text)
        project.declarations.filter(name=name).update(guidelines=text)
    for opening, note in _EXAMPLES.items():
        passage = project.passages.get(text__startswith=opening)
        make_example(project=project, user=None, passage=passage.pk, wanted=NewExample(note=note))
    for opening, (words, label, note) in _COUNTER_EXAMPLES.items():
        passage = project.passages.get(text__startswith=opening)
        start = passage.start + passage.text.index(words)
        wanted = NewExample("counter", Labelling([Span(start, start + len(words), label)]), note)
        make_example(project=project, user=None, passage=passage.pk, wanted=wanted)
