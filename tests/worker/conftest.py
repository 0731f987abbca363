from tests.annotator.conftest import ada, caller, page

__all__ = ["ada", "caller", "page"]
