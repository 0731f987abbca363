"""A backup is one zip: every table as JSON Lines, and every stored file. It restores into either database."""

import json
import shutil
import zipfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from annotator.models import Backup
from annotator.models.webhooks import Webhook
from annotator.services.files import files_under
from annotator.store import compacting, database, register_watch
from models_ml.errors import BynameError

FORMAT = 1
MANIFEST = "backup.json"
_LEFT_OUT = {"sessions.session", "annotator.worker", "annotator.failedlogin"}
_BATCH = 2000


def _tables(executor: MigrationExecutor, migrations: list[tuple[str, str]]) -> dict[str, Any]:
    """The models as they were after these migrations, which is what lets an old backup open in a later release."""
    apps = executor.loader.project_state(migrations).apps
    found = {
        model._meta.label_lower: model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy
    }
    return {name: model for name, model in found.items() if name not in _LEFT_OUT}


def _rows(model: Any) -> Iterator[list[Any]]:
    every = model._base_manager.order_by("pk").values_list(*database.stored_columns(model))
    page = list(every[:_BATCH])
    while page:
        yield from page
        page = list(every.filter(pk__gt=page[-1][0])[:_BATCH])


def back_up(path: Path) -> dict[str, int]:
    executor = database.migrations()
    if fault := newer_database(executor):
        raise BynameError(fault)
    applied = [key for key in executor.loader.applied_migrations if key in executor.loader.graph.nodes]
    counts, draft = {"rows": 0, "files": 0}, path.with_name(f".{path.name}.draft")
    try:
        draft.touch(0o600)  # it holds everyone's text, and their passwords' hashes
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            with database.one_moment():
                for name, model in (tables := _tables(executor, applied)).items():
                    with archive.open(f"tables/{name}.jsonl", "w", force_zip64=True) as file:
                        for row in _rows(model):
                            file.write(json.dumps(row, default=str).encode() + b"\n")
                            counts["rows"] += 1
            # After the rows: a file is always stored before the row that names it.
            for name in files_under("projects"):
                try:
                    with (
                        default_storage.open(name) as source,
                        archive.open(f"files/{name}", "w", force_zip64=True) as file,
                    ):
                        shutil.copyfileobj(source, file)
                except FileNotFoundError:  # pruned meanwhile
                    continue
                counts["files"] += 1
            columns = {name: database.stored_columns(model) for name, model in tables.items()}
            archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "migrations": applied, "columns": columns}))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    Backup.objects.create(path=str(path.resolve()))
    return counts


def restore(path: Path) -> dict[str, int]:
    """Into a database that holds no account and no project. It is then migrated to this release."""
    try:
        with zipfile.ZipFile(path) as archive:
            counts = _restore(archive, json.loads(archive.read(MANIFEST)))
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
        raise BynameError(f"{path} is not a whole Byname backup: {error!r:.200}") from error
    migrate()
    register_watch.touch_every_project()
    return counts


def _restore(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> dict[str, int]:
    executor = database.migrations()
    migrations = [(app, name) for app, name in manifest["migrations"]]
    unknown = {app for app, name in migrations if (app, name) not in executor.loader.graph.nodes}
    if manifest["format"] > FORMAT or unknown - {"account", "socialaccount"}:
        raise BynameError("this backup was written by a newer Byname; upgrade first")
    if unknown:
        raise BynameError("this backup has sign-on accounts; set the BYNAME_OIDC variables first")
    if database.has_rows("auth_user") or database.has_rows("annotator_project"):
        raise BynameError("the database already has accounts or projects; restore into an empty one")
    executor.migrate(list({app: (app, name) for app, name in sorted(migrations)}.values()))
    tables, counts = _tables(database.migrations(), migrations), {"rows": 0, "files": 0}
    for name in archive.namelist():
        if name.startswith("files/"):
            default_storage.delete(name.removeprefix("files/"))
            with archive.open(name) as stream:
                default_storage.save(name.removeprefix("files/"), File(stream))
            counts["files"] += 1
    with transaction.atomic():
        for name, model in tables.items():
            database.empty(model)  # such as the permissions
            with archive.open(f"tables/{name}.jsonl") as stream:
                counts["rows"] += _load(model, manifest["columns"][name], map(json.loads, stream))
        database.reset_sequences(list(tables.values()))
        if webhooks := tables.get("annotator.webhook"):  # a copy that is only being tried out must tell nobody
            webhooks._base_manager.filter(stopped="").update(stopped=Webhook.Stopped.RESTORED, held_until=None)
    return counts


def _load(model: Any, columns: list[str], rows: Iterator[list[Any]]) -> int:
    count = 0
    while batch := list(islice(rows, _BATCH)):
        database.load(model, columns, batch)
        count += len(batch)
    return count


def newer_database(executor: MigrationExecutor) -> str | None:
    strange = any(
        key[0] == "annotator" and key not in executor.loader.graph.nodes for key in executor.loader.applied_migrations
    )
    return "the database was written by a newer Byname; upgrade" if strange else None


def migrate() -> None:
    """SQLite is copied into the data folder first, if it has anything to lose."""
    executor = database.migrations()
    if fault := newer_database(executor):
        raise BynameError(fault)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    copy = settings.DATA_DIR / "backups" / f"before-migrating-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    is_copied = bool(executor.loader.applied_migrations) and database.copy_to(copy)
    call_command("migrate", verbosity=0, skip_checks=True)
    if is_copied:
        Backup.objects.create(path=str(copy))


def compact(waiting_for: Callable[[list[int]], None]) -> None:
    """Rewrite the database without its free space, in which PostgreSQL keeps what was erased. Everyone waits."""
    compacting.compact(waiting_for)
