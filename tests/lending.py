"""Installing a wheel's libraries with no network."""

from importlib.metadata import distribution

from packaging.requirements import Requirement


def lend(requirements, site):
    """Links this environment's copies of them, and of what they need, into another. So no index is asked."""
    for requirement in map(Requirement, requirements):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            lent = distribution(requirement.name)
            tops = {file.parts[0] for file in lent.files} - {"..", "__pycache__"}
            if new := [top for top in tops if not (site / top).exists()]:
                for top in new:
                    (site / top).symlink_to(lent.locate_file(top))
                lend(lent.requires or (), site)
