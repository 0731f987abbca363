from models_ml.errors import BynameError


class Conflict(BynameError):
    """The request was made against a state that has since changed."""

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        self.details = details
