"""Files that people send, kept in storage until a worker has read them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from annotator.models import Project
from annotator.services.files import store
from annotator.shapes.jobs import Upload
from models_ml.errors import BynameError
from models_ml.formats.limits import MAX_UPLOAD
from models_ml.formats.source import Options, Source
from models_ml.text import UNSTORABLE

Files = Sequence["File[Any]"]


def store_uploads(project: Project, files: Files) -> list[Upload]:
    if sum(file.size for file in files) > MAX_UPLOAD:
        raise BynameError(
            _("One upload may hold at most {most} GB. Compress it, or send it in parts.").format(most=MAX_UPLOAD >> 30)
        )
    return [Upload(name=UNSTORABLE.sub("", file.name or ""), path=store(project.pk, "uploads", file)) for file in files]


@contextmanager
def uploaded(files: Sequence[Upload], encoding: str = "", options: Options | None = None) -> Iterator[list[Source]]:
    with ExitStack() as stack:
        streams = [stack.enter_context(default_storage.open(file["path"])) for file in files]
        yield [
            Source(file["name"], stream, encoding, options or Options())
            for file, stream in zip(files, streams, strict=True)
        ]
