"""Indexes that count whole documents, and whether a team has passed over adding a suggester."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0030_fold_scripts"),
    ]

    operations = [
        migrations.AddField(
            model_name="project",
            name="suggesters_passed",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("opinions__gt", 0)),
                fields=["project", "document", "opinions"],
                name="begun_by_document",
            ),
        ),
        migrations.RemoveIndex(model_name="passage", name="begun"),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("opinions__gt", 0)),
                fields=["project", "accepted", "open", "opinions"],
                name="begun",
            ),
        ),
        migrations.AddIndex(
            model_name="passage",
            index=models.Index(
                condition=models.Q(("accepted", False), ("conflict", True), _connector="OR"),
                fields=["project", "document", "accepted"],
                name="not_all_gold",
            ),
        ),
    ]
