"""What a model's wheel is called."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass

from packaging.version import InvalidVersion, Version

from models_ml.errors import BynameError
from models_ml.wording import gettext as _

_LONGEST = 60
_TAKEN = ("", "tag")  # `byname-tag` is every model's command


@dataclass(frozen=True)
class WheelName:
    package: str  # to import: byname_tide_board
    version: str

    @property
    def distribution(self) -> str:
        """For pip, and as its command."""
        return self.package.replace("_", "-")

    @property
    def file(self) -> str:
        return f"{self.package}-{self.version}-py3-none-any.whl"


def wheel_name(name: str, version: str) -> WheelName:
    """From any text. One that loses letters on the way gains a digest, so that two such names stay apart."""
    plain = "".join(part for part in unicodedata.normalize("NFKD", name.lower()) if not unicodedata.combining(part))
    slug = "_".join(re.findall("[a-z0-9]+", plain)).removeprefix("byname_")
    if slug in _TAKEN or len(slug) > _LONGEST or any(part.isalnum() and not part.isascii() for part in plain):
        digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:6]
        slug = f"{slug[:_LONGEST].rstrip('_') or 'model'}_{digest}"
    try:
        return WheelName(f"byname_{slug}", str(Version(version)))
    except InvalidVersion:
        raise BynameError(
            _("{version!r} is not a version that pip accepts, such as 3 or 1.2.0").format(version=version)
        ) from None
