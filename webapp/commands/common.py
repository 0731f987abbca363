"""What the commands that run a model share."""

from typing import TYPE_CHECKING

from models_ml.commands.common import EXISTING, progress_bars, with_bar, write_out
from webapp.paths import vector_cache_limits

if TYPE_CHECKING:
    from models_ml.neural.cache import VectorCache

__all__ = ["EXISTING", "progress_bars", "vector_cache", "with_bar", "write_out"]


def vector_cache() -> "VectorCache":
    from models_ml.neural.cache import VectorCache

    return VectorCache(*vector_cache_limits())
