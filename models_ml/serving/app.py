"""The tagging server's routes, as a WSGI application."""

import json
import logging
from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIEnvironment

from models_ml.entities.corpus import with_entities
from models_ml.formats.fields import to_json
from models_ml.serving.batching import Batcher
from models_ml.serving.requests import MOST_BYTES, Refused, texts_in
from models_ml.serving.schema import OPENAPI
from models_ml.tagging.model import Model

_WARM_UP = "The Harbour Safety Office (HSO) opened in Lima. Staff of HSO stayed."
_log = logging.getLogger(__name__)


class TaggingApp:
    def __init__(self, model: Model[Any]) -> None:
        self._batcher = Batcher(model.tag)
        self._records([_WARM_UP])  # so that the first request finds everything loaded
        self._routes: dict[str, tuple[str, Callable[[WSGIEnvironment], object]]] = {
            "/tag": ("POST", self._tag),
            "/healthz": ("GET", lambda _: {"status": "ok", "labels": model.labels}),
            "/openapi.json": ("GET", lambda _: OPENAPI),
        }

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        headers = {"Content-Type": "application/json", "X-Content-Type-Options": "nosniff"}
        try:
            status, reply = HTTPStatus.OK, self._reply(environ, headers)
        except Refused as refusal:
            status, reply = refusal.status, {"detail": str(refusal)}
        except Exception as error:
            _log.exception("Tagging failed")
            status, reply = HTTPStatus.INTERNAL_SERVER_ERROR, {"detail": f"Tagging failed: {error!r:.200}"}
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            headers["Retry-After"] = "1"
        body = json.dumps(reply, ensure_ascii=False).encode(errors="replace")
        start_response(f"{status.value} {status.phrase}", [*headers.items(), ("Content-Length", str(len(body)))])
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    def _reply(self, environ: WSGIEnvironment, headers: dict[str, str]) -> object:
        if (route := self._routes.get(environ["PATH_INFO"].rstrip("/"))) is None:
            routes = ", ".join(f"{method} {path}" for path, (method, _) in self._routes.items())
            raise Refused(HTTPStatus.NOT_FOUND, f"This server answers {routes}.")
        method, answer = route
        if environ["REQUEST_METHOD"].replace("HEAD", "GET") != method:
            headers["Allow"] = method
            raise Refused(HTTPStatus.METHOD_NOT_ALLOWED, f"This address takes {method}.")
        return answer(environ)

    def _tag(self, environ: WSGIEnvironment) -> object:
        if (size := int(environ.get("CONTENT_LENGTH") or 0)) > MOST_BYTES:
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"A request may have {MOST_BYTES >> 20} MB.")
        return self._records(texts_in(environ["wsgi.input"].read(size)))

    def _records(self, texts: list[str]) -> object:
        # Entities are grouped within a request, never across those that shared a batch.
        return {"records": [to_json(record) for record in with_entities(self._batcher.tag(texts))]}
