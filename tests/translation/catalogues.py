"""Each language's .po files: bringing them up to date, compiling them, and finding what is wrong with them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import polib

from tests.translation.found import Found, Message, has_words
from tests.translation.sources import domain_of

LOCALES = "annotator/locale"
Wanted = Mapping[Message, list[str]]  # with the files in which each stands

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{[^{}]*\}|%(?:\(\w+\))?[sdr]|%%")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")


def catalogue_files(root: Path) -> list[Path]:
    return sorted(root.glob(f"{LOCALES}/*/LC_MESSAGES/*.po"))


def wanted_in(domain: str, sources: Mapping[str, Found]) -> Wanted:
    """In the order of the files. gettext knows a message by its singular, so a plural serves for both."""
    places, fullest = defaultdict(list), {}
    for path, found in sources.items():
        for _line, message in found.messages if domain_of(path) == domain else ():
            key = message.context, message.singular
            fullest[key] = max(message, fullest.get(key, message))
            if path not in places[key]:
                places[key].append(path)
    return {fullest[key]: paths for key, paths in places.items()}


def message_of(entry: polib.POEntry) -> Message:
    return Message(entry.msgid, entry.msgctxt or "", entry.msgid_plural)


def translations_of(entry: polib.POEntry) -> list[str]:
    return list(entry.msgstr_plural.values()) if entry.msgid_plural else [entry.msgstr]


def update(file: Path, wanted: Wanted) -> polib.POFile:
    """Adds new messages, with no translation, and drops those that no source has. Nothing is saved."""
    catalogue = polib.pofile(str(file), wrapwidth=0)
    known = {message_of(entry): entry for entry in catalogue if not entry.obsolete}
    forms = int(re.search(r"nplurals=(\d+)", catalogue.metadata["Plural-Forms"])[1])
    entries = [known.get(message) or _blank(message, forms) for message in wanted]
    for entry, paths in zip(entries, wanted.values(), strict=True):
        entry.occurrences = [(path, "") for path in paths]  # with no lines, which every edit would change
    catalogue[:] = entries
    return catalogue


def _blank(message: Message, forms: int) -> polib.POEntry:
    entry = polib.POEntry(msgid=message.singular, msgctxt=message.context or None)
    if message.plural:
        entry.msgid_plural, entry.msgstr_plural = message.plural, dict.fromkeys(range(forms), "")
    return entry


def save(catalogue: polib.POFile, file: Path) -> None:
    """With its compiled form, which is committed, so that no user needs gettext."""
    catalogue.save(str(file))
    file.with_suffix(".mo").write_bytes(polib.pofile(str(file)).to_binary())


def faults(file: Path, wanted: Wanted) -> Iterator[str]:
    catalogue = polib.pofile(str(file))
    entries = {message_of(entry): entry for entry in catalogue if not entry.obsolete}
    for message, paths in wanted.items():
        entry = entries.get(message)
        if entry is None or not entry.translated():
            yield f"no translation of {message.singular!r}, from {paths[0]}"
            continue
        for translation in translations_of(entry):
            if fault := fault_in(translation, message):
                yield f"{fault}: {message.singular!r} as {translation!r}"
    for message in sorted(entries.keys() - wanted.keys()):
        yield f"no source has {message.singular!r}"
    compiled = file.with_suffix(".mo")
    if not compiled.exists() or compiled.read_bytes() != catalogue.to_binary():
        yield f"{compiled.name} was not compiled from this"


def fault_in(translation: str, message: Message) -> str | None:
    """A translation is formatted and put into pages as it is, so a slip in one can break a page."""
    originals = [text for text in (message.singular, message.plural) if text]
    if not any(set(_PLACEHOLDER.findall(translation)) == set(_PLACEHOLDER.findall(text)) for text in originals):
        return "other placeholders"
    if not any(Counter(_TAG.findall(translation)) == Counter(_TAG.findall(text)) for text in originals):
        return "other markup"
    plain, plain_original = _plain(translation), _plain(" ".join(originals))
    if strays := [sign for sign in '{}%<>"' if sign in plain and sign not in plain_original]:
        return f"a stray {strays[0]}"
    # An erasure keeps a job's error up to its first full stop, and what follows may quote the erased text.
    if message.singular.endswith(". {cause}") and "{cause}" in re.split("[.。]", translation)[0]:
        return "a value before the first full stop"
    if translation in originals and has_words(plain) and " " in plain.strip():
        return "still English"
    return None


def _plain(text: str) -> str:
    return _TAG.sub("", _PLACEHOLDER.sub("", text))
