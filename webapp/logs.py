"""Log lines, as text or JSON, that hold none of the documents' text."""

import json
import logging
import traceback
from typing import Any


class Formatter(logging.Formatter):
    """An exception is logged by its type and traceback. Its message may quote a document, so that is left out."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {"time": self.formatTime(record), "level": record.levelname, "logger": record.name}
        match = getattr(getattr(record, "request", None), "resolver_match", None)
        if match:  # Django would give the address
            entry["message"] = f"{getattr(record, 'status_code', '')} from /{match.route}"
        else:
            entry["message"] = "A task failed" if record.name == "celery.app.trace" else record.getMessage()
        if record.exc_info and record.exc_info[0]:
            entry |= {
                "error": record.exc_info[0].__name__,
                "traceback": "".join(traceback.format_tb(record.exc_info[2])),
            }
        if self.as_json:
            return json.dumps(entry)
        line = "{time} {level} {logger}: {message}".format(**entry)
        return f"{line}\nTraceback:\n{entry['traceback']}{entry['error']}" if "error" in entry else line
