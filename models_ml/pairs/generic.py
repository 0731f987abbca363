"""Generic terms, such as Company or 公司: short names that mean something else in each document."""

from models_ml.languages import words

_GENERIC = words("generic")
_POINTING = sorted(words("pointing"), key=len, reverse=True)


def is_generic(short: str) -> bool:
    if short.isupper() and len(short) < 6:  # ACT is an acronym, where BORROWER is a contract's capitals
        return False
    term = " ".join(short.lower().split())
    return term in _GENERIC or term.removesuffix("s") in _GENERIC or term.startswith(tuple(_POINTING))
