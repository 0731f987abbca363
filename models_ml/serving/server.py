"""Waitress around the tagging application."""

import json
import logging
import signal
import sys
from typing import Any, cast

from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask

from models_ml.errors import BynameError
from models_ml.serving.app import TaggingApp
from models_ml.serving.requests import MOST_BYTES, MOST_REQUESTS
from models_ml.tagging.model import Model

SPARE_THREADS = 4  # answer /healthz, and refuse, while all the others wait for the model
# A body that is only somewhat too large is read to its end, since many clients see no reply before they have sent it.
MOST_BYTES_READ = 8 * MOST_BYTES


class _JsonError(ErrorTask):
    """For what waitress refuses by itself, such as broken HTTP."""

    def execute(self) -> None:
        error = cast(Any, self.request).error
        detail = f"A request may have {MOST_BYTES >> 20} MB." if error.code == 413 else f"{error.reason}: {error.body}"
        body = json.dumps({"detail": detail}).encode()
        self.status, self.content_length = f"{error.code} {error.reason}", len(body)
        self.response_headers = [("Content-Type", "application/json")]
        self.set_close_on_finish()
        self.write(body)


class _Channel(HTTPChannel):
    error_task_class = _JsonError


def serve_model(model: Model[Any], host: str, port: int) -> None:
    """Until it is interrupted or terminated. It listens only once the model has tagged a first text."""
    application = TaggingApp(model)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sockets: dict[int, Any] = {}
    options: dict[str, Any] = {"threads": MOST_REQUESTS + SPARE_THREADS, "max_request_body_size": MOST_BYTES_READ}
    options |= {"ident": "Byname", "connection_limit": 1000, "asyncore_use_poll": True}
    try:
        server = create_server(application, sockets, host=host, port=port, **options)
    except (OSError, ValueError) as error:
        raise BynameError(f"cannot listen on {host}, port {port}: {error}") from error
    for listener in sockets.values():  # a name such as localhost may have several addresses
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _Channel
            address, chosen = listener.getsockname()[:2]
            shown = f"[{address}]" if ":" in address else address
            print(f"Tagging at http://{shown}:{chosen}/tag", flush=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # on which waitress ends its threads
    server.run()
