"""A snapshot knows each choice by its code, since another choice may take its name."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0026_drop_document_relations"),
    ]

    operations = [
        migrations.AddField(
            model_name="snapshot",
            name="choice_codes",
            field=models.JSONField(null=True),
        ),
    ]
