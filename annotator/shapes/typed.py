"""Lists and pairs as people type them. A Chinese input method gives ， or 、 for a comma, and may give ＝ for =."""

import re


def comma_separated(text: str) -> list[str]:
    return [item.strip() for item in re.split("[,，、]", text) if item.strip()]


def separate_words(text: str) -> list[str]:
    """Separated by commas or by spaces."""
    return " ".join(comma_separated(text)).split()


def around_equals(text: str) -> tuple[str, str, str]:
    """As `partition` gives it. A full-width sign counts only if there is no other, so that a name may hold one."""
    return text.partition("=" if "=" in text else "＝")
