"""What the commands that run a model share."""

from typing import TYPE_CHECKING

from webapp.paths import vector_cache_limits

if TYPE_CHECKING:
    from models_ml.neural.cache import VectorCache


def vector_cache() -> "VectorCache":
    from models_ml.neural.cache import VectorCache

    return VectorCache(*vector_cache_limits())
