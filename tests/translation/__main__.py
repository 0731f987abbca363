"""`python -m tests.translation update` extracts and compiles the catalogues; `check` finds what is not translated."""

import sys
from collections.abc import Iterator
from pathlib import Path

from tests.translation import catalogues, sources


def update(root: Path) -> None:
    found = sources.read_all(root, sources.source_files(root))
    for file in catalogues.catalogue_files(root):
        catalogues.save(catalogues.update(file, catalogues.wanted_in(file.stem, found)), file)


def faults(root: Path) -> Iterator[str]:
    found = sources.read_all(root, sources.source_files(root))
    for path, in_file in found.items():
        yield from (f"{path}:{line}: {fault}" for line, fault in sorted(in_file.faults))
    for file in catalogues.catalogue_files(root):
        for fault in catalogues.faults(file, catalogues.wanted_in(file.stem, found)):
            yield f"{file.relative_to(root)}: {fault}"


if __name__ == "__main__":
    if sys.argv[1:] not in (["update"], ["check"]):
        sys.exit(__doc__)
    if sys.argv[1] == "update":
        update(sources.ROOT)
    sys.exit("\n".join(faults(sources.ROOT)) or 0)
