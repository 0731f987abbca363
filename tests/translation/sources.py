"""Which files hold words for people, and what each of them holds."""

from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from tests.translation import python, scripts, templates
from tests.translation.found import Found

ROOT = Path(__file__).parents[2]
PATTERNS = ("annotator/**/*.py", "annotator/templates/**/*.*", "models_ml/**/*.py", "worker/**/*.py", "webapp/**/*.py")
SCRIPTS = "static/**/*.js"

# Files whose unmarked text is meant to stay English.
ENGLISH = {
    "the command line": [
        "annotator/services/backups.py",
        "annotator/services/health.py",
        "annotator/store/checks.py",
        "models_ml/commands/*",
        "models_ml/neural/simulation.py",
        "webapp/cli.py",
        "webapp/commands/*",
        "webapp/gpus.py",
        "webapp/install.py",
        "webapp/logs.py",
    ],
    "a packaged model, which has no catalogue": ["models_ml/packaged/*", "models_ml/serving/*"],
    "exported files": [
        "annotator/templates/annotator/sheet.md",
        "models_ml/wheels/card.py",
        "models_ml/wheels/sources.py",
        "models_ml/wheels/writing.py",
    ],
    "the OpenAPI schema": ["annotator/api/schema.py"],
    "the demo's own text": ["annotator/services/demo.py", "annotator/services/demo_news.py"],
    "the names of features and rules, word lists, samples and prompts": [
        "models_ml/graphs/evidence.py",
        "models_ml/neural/export_checks.py",
        "models_ml/neural/exporting_int8.py",
        "models_ml/neural/int8.py",
        "models_ml/pairs/*",
        "models_ml/structure/attributes.py",
        "models_ml/structure/document_relations.py",
        "models_ml/structure/habits.py",
        "models_ml/structure/inner_spans.py",
        "models_ml/structure/pair_features.py",
        "models_ml/suggesters/language_model.py",
        "models_ml/suggesters/spellings.py",
    ],
    "history": ["annotator/migrations/*"],
}


def source_files(root: Path) -> list[str]:
    return sorted(str(path.relative_to(root)) for pattern in (*PATTERNS, SCRIPTS) for path in root.glob(pattern))


def domain_of(path: str) -> str:
    """Django keeps the scripts' messages in a catalogue of their own."""
    return "djangojs" if path.endswith(".js") else "django"


def read(path: str, source: str) -> Found:
    reader = {".py": python, ".js": scripts}.get(Path(path).suffix, templates)
    found = reader.read(source, path)
    if any(fnmatch(path, pattern) for patterns in ENGLISH.values() for pattern in patterns):
        found.faults = [(line, fault) for line, fault in found.faults if not _is_about_english(fault)]
    return found


def _is_about_english(fault: str) -> bool:
    return fault.startswith("not marked") or "always English" in fault


def read_all(root: Path, paths: Iterable[str]) -> dict[str, Found]:
    return {path: read(path, (root / path).read_text(encoding="utf-8")) for path in paths}
