"""The packaged models in this environment. They share the command `byname-tag` and the spaCy component `byname`."""

from importlib.metadata import entry_points

from models_ml.errors import BynameError

ENTRY_POINTS = "byname.models"


def only_package() -> str:
    """The name to import it by. With several, none is chosen: an installation must not change a pipeline's model."""
    packages = sorted({entry.module for entry in entry_points(group=ENTRY_POINTS)})
    if len(packages) > 1:
        commands = " or ".join(f"{package.replace('_', '-')} tag FILE" for package in packages)
        raise BynameError(
            f"{len(packages)} models are installed, so name one: run {commands}; in spaCy, add {' or '.join(packages)}"
        )
    return packages[0] if packages else __name__.partition(".")[0]
