"""A pretrained tagger as a suggester."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings
from django.core.files.storage import default_storage

from annotator.models import Project
from annotator.services.files import store
from annotator.services.outside import SlowFinder
from annotator.shapes.jobs import Upload
from annotator.store.editions import Text
from annotator.store.vocabulary import vocabulary_now
from models_ml.errors import BynameError
from models_ml.folders import unpack
from models_ml.formats.limits import MAX_UNPACKED, MAX_ZIP_ENTRIES
from models_ml.neural.devices import spare_a_core
from models_ml.neural.folders import DESCRIPTION, ENCODER
from models_ml.neural.pretrained import PretrainedTagger, load_tagger
from models_ml.records import Span
from models_ml.settings import NO_ENCODER, default_encoder
from models_ml.suggesters.label_maps import changes_in, fitted
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop, pgettext
from worker.versions import vector_cache

_MOST_SHRINKING = 30  # times. Weights hardly shrink at all, and a graph about tenfold
_NOT_A_MODEL = gettext_noop("The file is not a Byname model. Upload the zip that the Models page gives.")


class _Loaded(NamedTuple):
    edition: tuple[int, object]  # its id and time, since a database that is restored uses ids again
    tagger: PretrainedTagger
    unpacked: "tempfile.TemporaryDirectory[str]"  # a Byname model reads its graph from there


_loaded: list[_Loaded] = []  # the last one stays between jobs


class TaggerFinder(SlowFinder):
    batch, further = 32, 5000

    def prepare(self, files: Sequence[Upload]) -> Collection[str]:
        own, author = self.edition.settings, self.attempt.job.author
        if files:
            own["is_administrators"] = bool(author and author.is_superuser)
            with default_storage.open(files[0]["path"]) as stream:
                self.edition.file = store(self.project.pk, "suggesters", stream)
        self.attempt.report(gettext_noop("Loading the model"), 0)
        labels, given = self._tagger().labels, own.get("label_map", {})
        if unknown := [label for label in given if label not in labels]:
            raise BynameError(
                _("The model has no label {label}. It has {names}.").format(label=unknown[0], names=", ".join(labels))
            )
        names = own["names"] = fitted(labels, vocabulary_now(self.project.pk).keys, given)
        if not any(names.values()):
            raise BynameError(_("All of the model's labels are left out."))
        self.report["used"] = {gettext_noop("model"): [own.get("model") or files[0]["name"]]}
        if changes := changes_in(names):
            self.report["used"][gettext_noop("labels")] = changes
        return list(dict.fromkeys(filter(None, names.values())))

    def find(self, texts: Sequence[Text]) -> Sequence[list[Span] | None]:
        try:
            tagger = replace(self._tagger(), names=self.edition.settings["names"])
        except BynameError as error:  # its folder has gone since it was added, or this worker never had it
            self.pause(str(error))
            return [None] * len(texts)
        return [
            [replace(span, start=text.start + span.start, end=text.start + span.end) for span in spans]
            for text, spans in zip(texts, tagger.find([text.text for text in texts]), strict=True)
        ]

    def _tagger(self) -> PretrainedTagger:
        edition = self.edition
        if not _loaded or _loaded[0].edition != (edition.pk, edition.created):
            while _loaded:
                _loaded.pop().unpacked.cleanup()
            spare_a_core()
            unpacked = tempfile.TemporaryDirectory(prefix="byname-")
            source = self._uploaded_model(Path(unpacked.name) / "model") if edition.file else edition.settings["model"]
            try:
                tagger = load_tagger(source, cache=vector_cache())
            except BynameError as error:
                cause = str(error).replace(str(source), _("the upload")) if edition.file else str(error)
                raise BynameError(
                    pgettext("a whole sentence", "{cause}.").format(cause=cause[0].upper() + cause[1:])
                ) from error
            _loaded.append(_Loaded((edition.pk, edition.created), tagger, unpacked))
        return _loaded[0].tagger

    def _uploaded_model(self, target: Path) -> Path:
        with default_storage.open(self.edition.file) as stream:
            _check_size(stream, default_storage.size(self.edition.file))
            unpack(stream, target)
        # One that was unpacked and packed again lies in a folder.
        if not (description := next(iter([*target.glob(DESCRIPTION), *target.glob(f"*/{DESCRIPTION}")]), None)):
            raise BynameError(_(_NOT_A_MODEL))
        if not self.edition.settings["is_administrators"]:
            _check_encoder(description, self.project)
            shutil.rmtree(description.parent / ENCODER, ignore_errors=True)  # the server's own copy is used
        return description.parent


def _check_size(stream: IO[bytes], packed: int) -> None:
    try:
        with zipfile.ZipFile(stream) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, EOFError):
        raise BynameError(_(_NOT_A_MODEL)) from None
    if any(member.flag_bits & 1 for member in members):
        raise BynameError(_("The zip has a password."))
    most = min(MAX_UNPACKED, _MOST_SHRINKING * packed)
    if len(members) > MAX_ZIP_ENTRIES or sum(member.file_size for member in members) > most:
        raise BynameError(_("The zip unpacks to far more than a model of its size would."))


def _check_encoder(description: Path, project: Project) -> None:
    """A model names the encoder that the server is to load for it, which only an administrator may choose."""
    usual = [default_encoder(language, (), on_gpu) for language in ("en", "zh", "other") for on_gpu in (False, True)]
    try:
        encoder = json.loads(description.read_bytes())["settings"]["encoder"]
    except (ValueError, LookupError, TypeError, OSError, RecursionError):
        raise BynameError(_(_NOT_A_MODEL)) from None
    if encoder not in (None, NO_ENCODER, settings.ENCODER or None, project.training_options.get("encoder"), *usual):
        raise BynameError(
            _(
                "The model builds on the encoder {encoder!r:.100}. Only an administrator may add it, since the "
                "server will load that."
            ).format(encoder=encoder)
        )
