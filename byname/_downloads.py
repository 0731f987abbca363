"""Reading exports and files. A reply that was cut off is an error, and never a shorter corpus or file."""

import json
import os
import queue
import tempfile
import threading
import zlib
from collections.abc import Iterable, Iterator
from email.message import EmailMessage
from pathlib import Path

import requests

from byname._http import NETWORK_ERRORS, ServerError
from models_ml.errors import BynameError
from models_ml.formats.fields import from_json
from models_ml.records import Record

_BLOCK = 1 << 16  # bytes
_CUT_OFF = "The download was cut off before its end. Ask for it again."


def records_in(response: requests.Response) -> Iterator[Record]:
    """From JSON Lines."""
    pending: list[bytes] = []  # the pieces of a line that has not ended
    for block in _read_ahead(_whole(response)):
        *ends, rest = block.split(b"\n")
        for end in ends:
            yield _record(b"".join([*pending, end]))
            pending = []
        pending.append(rest)
    if any(pending):
        raise ServerError(_CUT_OFF)


def _record(line: bytes) -> Record:
    try:
        return from_json(json.loads(line))
    except ValueError as error:
        raise ServerError("The export holds a line that is not JSON. Is a proxy changing it?") from error


def save(response: requests.Response, target: Path, as_folder: bool) -> Path:
    """A file that is there stays as it is until the new one is whole. In a folder, it takes the server's name."""
    path = target / _file_name(response) if as_folder else target
    draft = path.with_name(f".{path.name}.{os.getpid()}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                file.writelines(_whole(response))
            return draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BynameError(f"{path} cannot be written: {error.strerror}.") from error
    finally:
        response.close()


def _file_name(response: requests.Response) -> str:
    headers = EmailMessage()
    headers["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    return Path(headers.get_filename() or "").name.lstrip(".") or "download"


def _whole(response: requests.Response) -> Iterator[bytes]:
    """The body. urllib3 checks its length and its chunks, but not that a gzip stream ends.

    That end comes from Byname itself, so it also shows a cut that a proxy has made to look tidy.
    """
    is_gzip = response.headers.get("Content-Encoding") == "gzip"
    inflater = zlib.decompressobj(wbits=zlib.MAX_WBITS | 16)
    with response:
        if not (is_gzip or response.raw.chunked or "Content-Length" in response.headers):
            raise ServerError("The reply has no sign of where it ends. Let the proxy in between speak HTTP/1.1.")
        try:
            for block in response.raw.stream(_BLOCK, decode_content=False):
                yield inflater.decompress(block) if is_gzip else block
        except (*NETWORK_ERRORS, zlib.error) as error:
            raise ServerError(_CUT_OFF) from error
    if is_gzip and not inflater.eof:
        raise ServerError(_CUT_OFF)


def _read_ahead(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """The same blocks, which a thread puts on disk as they come.

    The server drops a client that reads nothing for a minute, as a loop that does slow work on each record would.
    """
    arrived: queue.SimpleQueue[int | Exception | None] = queue.SimpleQueue()  # a block's size; a failure; or the end
    turn = threading.Lock()
    with tempfile.TemporaryFile() as spool:

        def fetch() -> None:
            try:
                for block in blocks:
                    with turn:
                        spool.seek(0, os.SEEK_END)  # it raises once the reader has left, which ends the download
                        arrived.put(spool.write(block))
                arrived.put(None)
            except Exception as error:
                arrived.put(error)

        threading.Thread(target=fetch, daemon=True).start()
        position = 0
        while (size := arrived.get()) is not None:
            if isinstance(size, Exception):
                raise size
            with turn:
                spool.seek(position)
                block = spool.read(size)
            position += size
            yield block
