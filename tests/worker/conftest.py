from tests.annotator.conftest import ada, caller

__all__ = ["ada", "caller"]
