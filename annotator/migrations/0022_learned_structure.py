"""Model versions and snapshots know relation types and attributes by id."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0021_declarations"),
    ]

    operations = [
        migrations.AddField(
            model_name="modelversion",
            name="attribute_ids",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="document_revision_ids",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="relation_ids",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="attribute_ids",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="relation_ids",
            field=models.JSONField(null=True),
        ),
        migrations.AlterField(
            model_name="suggestion",
            name="source",
            field=models.CharField(
                choices=[
                    ("model", "Model"),
                    ("import", "Import"),
                    ("bulk", "Bulk"),
                    ("propagation", "Propagation"),
                    ("suggester", "Suggester"),
                    ("forecast", "Forecast"),
                    ("revisit", "Revisit"),
                ],
                max_length=12,
            ),
        ),
    ]
