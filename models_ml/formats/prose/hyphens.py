"""Whether a hyphen at a line's end belongs to its word, as in IL-6, or only breaks it."""

from collections import Counter

import regex

# PDFium puts one of two marks in place of a hyphen and its line end. At the end of a page it leaves both.
_BREAK = regex.compile(r"(?<![\p{L}\p{M}\d])([\p{L}\p{M}\d]*+)(?:([\x02\ufffe])(?:\r\n)?|-\n)(?=([\p{L}\p{M}\d]*+))")
_WORD = regex.compile(r"[\p{L}\p{M}\d]++")
_COMPOUND = regex.compile(r"(?<![\p{L}\p{M}\d])([\p{L}\p{M}\d]++)[-‐‑](?=([\p{L}\p{M}\d]++))")
_SUSPENDED = regex.compile(r"(and|or)\s\p{L}{1,30}[-\x02\ufffe]|(und|oder)\s")  # "pre- and post-war"
_LINKS = frozenset({"a", "and", "by", "for", "in", "of", "on", "the", "to"})  # as in "state-of-the-art"
# English words that take a hyphen in nearly every compound, and the affixes beside which they take none.
_FIRST = frozenset({"cross", "half", "quasi", "self", "well"})
_LAST = frozenset(
    {"associated", "based", "controlled", "dependent", "derived", "driven", "free", "funded", "induced", "known"}
    | {"level", "linked", "listed", "mediated", "oriented", "owned", "related", "scale", "specific", "term"}
)
_AFFIXES = frozenset({"inter", "under", "over", "multi", "ings", "less", "ness", "time", "road", "roads", "word"})


def with_breaks_settled(text: str) -> tuple[str, int]:
    """The text with a soft hyphen at the end of each line that runs on, and how many hyphens went with no evidence."""
    breaks = list(_BREAK.finditer(text))
    if not breaks:
        return text, 0
    words = Counter(_WORD.findall(text.lower()))
    words.subtract(half.lower() for found in breaks for half in found.group(1, 3))
    compounds = Counter(_COMPOUND.findall(text.lower()))
    breaks_words = any(words[(found[1] + found[3]).lower()] > 0 for found in breaks if found[1] and found[3])
    guesses = 0

    def settled(found: regex.Match[str]) -> str:
        nonlocal guesses
        left, right = found[1].lower(), found[3].lower()
        whole, hyphenated = words[left + right], compounds[left, right]
        if left and right and whole > hyphenated:
            return f"{found[1]}\xad\n"
        if not found[2]:
            return found[0]
        if _SUSPENDED.match(text, found.end()):
            return f"{found[1]}- \xad\n"
        # Where no word is known to be broken, two words of the text's own are more likely a compound.
        are_words = not breaks_words and all(len(half) > 3 and words[half] > 0 for half in (left, right))
        if hyphenated or (are_words and not _AFFIXES & {left, right}) or _looks_real(found):
            return f"{found[1]}-\xad\n"
        guesses += 1
        return f"{found[1]}\xad\n"

    return _BREAK.sub(settled, text), guesses


def _looks_real(found: regex.Match[str]) -> bool:
    """Typesetters break a word only between letters of one case, and leave at least two on each side."""
    left, right = found.group(1, 3)
    if min(len(left), len(right)) < 2 or left[-1].isdigit() or right[0].isdigit():
        return True
    if left[-1].isupper() != right[0].isupper() or (right.istitle() and left.isupper()):
        return left not in ("Mc", "Mac")  # untranslated: parts of surnames
    left, right = left.lower(), right.lower()
    if left in _LINKS and found.string.endswith("-", 0, found.start()):
        return True
    if right in _LINKS and found.string.startswith("-", found.end(3)):
        return True
    return min(len(left), len(right)) > 3 and (left in _FIRST or right in _LAST) and not _AFFIXES & {left, right}
