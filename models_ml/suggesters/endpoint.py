"""Where a language model answers, as an administrator has set it."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from models_ml import web
from models_ml.errors import BynameError
from models_ml.wording import gettext as _

_KEY_RUN = 4  # characters. Servers quote a key's ends, with stars between


@dataclass(frozen=True)
class Endpoint:
    """Of the address, only the host is ever shown: some services put a secret in the rest."""

    url: str = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 120  # seconds, for one whole reply

    def __post_init__(self) -> None:
        if not web.is_web_address(self.url):
            raise BynameError(_("BYNAME_LLM_URL is not an address that starts with http:// or https://."))
        if web.has_login(self.url):
            raise BynameError(_("BYNAME_LLM_URL holds a name or a password. Put the key into BYNAME_LLM_KEY."))
        if not self.model:
            raise BynameError(_("BYNAME_LLM_MODEL does not name a model."))
        if not (self.key.isascii() and self.key.isprintable()):
            raise BynameError(_("BYNAME_LLM_KEY holds a character that cannot be sent, such as a line break."))
        if not self.timeout > 0:
            raise BynameError(_("BYNAME_LLM_TIMEOUT is not a number of seconds above 0."))

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_loopback(self) -> bool:
        return web.is_loopback(self.url)

    @property
    def is_encrypted(self) -> bool:
        return urlsplit(self.url).scheme == "https"

    @property
    def completions_url(self) -> str:
        parts = urlsplit(self.url)
        base = parts.path.rstrip("/").removesuffix("/chat/completions")
        return parts._replace(path=f"{base}/chat/completions").geturl()

    def without_secrets(self, said: str) -> str:
        """A server's words, less each one that holds a piece of the key or of the address's query."""
        secrets = (self.key, urlsplit(self.url).query)
        pieces = {
            secret[start : start + _KEY_RUN]
            for secret in filter(None, secrets)
            for start in range(max(1, len(secret) - _KEY_RUN + 1))
        }
        return " ".join("…" if any(piece in word for piece in pieces) else word for word in said.split())
