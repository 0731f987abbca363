"""By itself, since PostgreSQL alters no table in the transaction that wrote rows which refer to it."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotator", "0025_move_document_relations")]
    operations = [migrations.RemoveField(model_name="document", name="relations")]
