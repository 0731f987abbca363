"""What the tagging server accepts."""

import json
from http import HTTPStatus

from models_ml.errors import BynameError
from models_ml.text import UNSTORABLE

MOST_BYTES = 4 << 20  # room for the most characters, even if JSON escapes each in twelve bytes
MOST_TEXTS = 1000
MOST_CHARACTERS = 200_000  # in all of a request's texts
MOST_REQUESTS = 64  # being tagged or waiting for it


class Refused(BynameError):
    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def texts_in(body: bytes) -> list[str]:
    """A character that UTF-8 cannot hold, or NUL, becomes U+FFFD, so every offset stays."""
    try:
        given = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Refused(HTTPStatus.BAD_REQUEST, f"The body is not JSON in UTF-8: {error}") from error
    if not isinstance(given, dict) or given.keys() not in ({"text"}, {"texts"}):
        raise Refused(HTTPStatus.BAD_REQUEST, 'Send an object with one key: {"text": "…"} or {"texts": ["…"]}.')
    texts = given["texts"] if "texts" in given else [given["text"]]
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        wanted = "texts must be a list of strings." if "texts" in given else "text must be a string."
        raise Refused(HTTPStatus.BAD_REQUEST, wanted)
    for count, most, what in ((len(texts), MOST_TEXTS, "texts"), (sum(map(len, texts)), MOST_CHARACTERS, "characters")):
        if count > most:
            reason = f"A request may have {most:,} {what}, and this has {count:,}."
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
    return [UNSTORABLE.sub("\ufffd", text) for text in texts]
