"""What reading a source file yields: messages to translate, and faults."""

import re
from dataclasses import dataclass, field

# The arguments of each marking function, in Python and in scripts.
MARKERS = {
    **dict.fromkeys(["_", "gettext", "gettext_lazy", "gettext_noop"], ("singular",)),
    **dict.fromkeys(["ngettext", "ngettext_lazy", "ngettext_noop"], ("singular", "plural")),
    **dict.fromkeys(["pgettext", "pgettext_lazy"], ("context", "singular")),
    **dict.fromkeys(["npgettext", "npgettext_lazy"], ("context", "singular", "plural")),
}
# In a comment, this says why the text of its statement stays as it is.
EXCUSE = re.compile(r"untranslated: \S", re.IGNORECASE)

# Names that are the same in every language.
NAMES = re.compile(
    r"\b(?:Byname|TANER|KAWR|GERU|NERN|JSON Lines|JSONL?|CSV|TSV|XML|HTML|PDF|API|REST|URL|HTTP|GPU|CPU|UTC|[KMG]B|"
    r"ONNX|CoNLL(?:-U)?|BioC|PubTator|WebAnno|INCEpTION|Label Studio|Hugging Face|Prodigy|Argilla|Excel|Markdown|"
    r"XLSX|Dataturks|spaCy|doccano|brat|Webhook|ID|Ctrl|Shift|Alt|Enter|Esc|Tab)\b"
)
_WORD = re.compile(r"[A-Za-z]{2,}")
_PLAIN_WORD = r"[(“\"']?[A-Za-z][a-z'’-]*[)”\"']?[,.:;?!…]?"
_PHRASE = re.compile(rf"(?:^|\s){_PLAIN_WORD}(?: (?:\{{\}}\S* )*{_PLAIN_WORD})+(?:\s|$)")
_WORD_BY_A_VALUE = re.compile(r"\{\}[,:]? [a-z]{2,}[.,]?(?:\s|$)|(?:^|\s)[A-Za-z][a-z]+:? \{\}")
_CAPITALISED = re.compile(r"[A-Z][a-z]+[.…!?:]?")


@dataclass(frozen=True, slots=True, order=True)
class Message:
    singular: str
    context: str = ""
    plural: str = ""


@dataclass(slots=True)
class Found:
    """Of one file. Each entry begins with its line."""

    messages: list[tuple[int, Message]] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)

    def unmarked(self, line: int, text: str) -> None:
        self.faults.append((line, f"not marked for translation: {' '.join(text.split())[:90]!r}"))


def has_words(text: str) -> bool:
    return bool(_WORD.search(NAMES.sub("", text)))


def reads_as_prose(text: str) -> bool:
    """Whether a string in code is probably for people. `{}` stands for each value that is put into it."""
    if "'self'" in text:  # a content security policy
        return False
    text = NAMES.sub("{}", text)
    return bool(_PHRASE.search(text) or _WORD_BY_A_VALUE.search(text) or _CAPITALISED.fullmatch(text.strip()))


def braced_names(text: str) -> set[str]:
    return set(re.findall(r"\{(\w+)[^{}]*\}", text.replace("{{", "")))
