"""Search takes 華泰 for 华泰 and ＡＢＣ for ABC, so the copies of text that it reads are folded again."""

from typing import Any

from django.db import migrations

from models_ml.searching import search_key, unified

BATCH = 5000


def fold_again(apps: Any, editor: Any) -> None:
    for name in ("Passage", "Entry", "Comment", "Entity"):
        table = apps.get_model("annotator", name)
        rows, last = table.objects.order_by("pk").values_list("pk", "folded"), 0
        while batch := list(rows.filter(pk__gt=last)[:BATCH]):
            changed = [(_folded_again(old), pk) for pk, old in batch if unified(old) != old]
            with editor.connection.cursor() as cursor:
                cursor.executemany(f"UPDATE {table._meta.db_table} SET folded = %s WHERE id = %s", changed)
            last = batch[-1][0]


def _folded_again(old: str) -> str:
    """An entity has a line for each of its names."""
    return "\n".join(dict.fromkeys(map(search_key, old.split("\n"))))


class Migration(migrations.Migration):
    dependencies = [("annotator", "0029_languages")]

    operations = [migrations.RunPython(fold_again, migrations.RunPython.noop)]
