"""The public Python names of Byname. Each is imported when it is first used, so `import byname` costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Attribute",
    "BynameError",
    "Client",
    "Job",
    "JobError",
    "Pair",
    "Project",
    "Record",
    "Relation",
    "RelationType",
    "ServerError",
    "Span",
    "find_pairs",
    "load",
    "read_records",
]

if TYPE_CHECKING:
    from byname._client import Client
    from byname._http import ServerError
    from byname._jobs import Job, JobError
    from byname._project import Project
    from models_ml.errors import BynameError
    from models_ml.formats.files import read_records
    from models_ml.neural.folders import load
    from models_ml.pairs.extract import find_pairs
    from models_ml.records import Pair, Record, Relation, Span
    from models_ml.scheme import Attribute, RelationType
else:  # a type checker that saw `__getattr__` would take any misspelt name for a real one
    _NAMES_BY_MODULE = {
        "byname._client": ["Client"],
        "byname._http": ["ServerError"],
        "byname._jobs": ["Job", "JobError"],
        "byname._project": ["Project"],
        "models_ml.errors": ["BynameError"],
        "models_ml.formats.files": ["read_records"],
        "models_ml.neural.folders": ["load"],
        "models_ml.pairs.extract": ["find_pairs"],
        "models_ml.records": ["Pair", "Record", "Relation", "Span"],
        "models_ml.scheme": ["Attribute", "RelationType"],
    }

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'byname' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
