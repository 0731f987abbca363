"""Kombu's filesystem transport, with messages that appear whole or not at all."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    supports_fanout = False  # or routes are kept in files that are also rewritten in place

    @property
    def data_folder_in(self) -> Path:
        folder = Path(self.transport_options["folder"])
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    data_folder_out = data_folder_in

    def get_table(self, exchange: str) -> Any:
        return virtual.Channel.get_table(self, exchange)

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        # The stock channel writes in place, and a worker that reads an empty file dies.
        draft = self.data_folder_out / f"{time.time_ns()}_{uuid.uuid4()}"
        draft.write_text(dumps(payload), "utf-8")
        draft.rename(f"{draft}.{queue}.msg")


class Transport(filesystem.Transport):
    Channel = Channel
