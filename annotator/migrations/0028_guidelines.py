"""Guidelines for labels and declarations, examples, and practice."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0027_snapshot_choice_codes"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="declaration",
            name="guidelines",
            field=models.TextField(blank=True, db_default="", default="", editable=False),
        ),
        migrations.AddField(
            model_name="label",
            name="guidelines",
            field=models.TextField(blank=True, db_default="", default="", editable=False),
        ),
        migrations.AddField(
            model_name="modelversion",
            name="example_answers",
            field=models.JSONField(null=True),
        ),
        # True of the projects that there are, and false of new ones.
        migrations.AddField(
            model_name="project",
            name="guidelines_are_plain",
            field=models.BooleanField(db_default=True, default=True, editable=False),
        ),
        migrations.AlterField(
            model_name="project",
            name="guidelines_are_plain",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AddField(
            model_name="project",
            name="practice_first",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("import", "Import"),
                    ("export", "Export"),
                    ("snapshot", "Snapshot"),
                    ("cleanup", "Clean-up"),
                    ("training", "Training"),
                    ("scoring", "Scoring"),
                    ("prediction", "Prediction"),
                    ("mistakes", "Search for mistakes"),
                    ("graph", "Graph"),
                    ("archive", "Model archive"),
                    ("matching", "Matching"),
                    ("suggesting", "Suggesting"),
                    ("register", "Update of the register"),
                    ("tagging", "Tagging of the corpus"),
                    ("entities", "Export of the register"),
                    ("package", "Model package"),
                    ("trial", "Tagging of a text"),
                    ("examples", "Test on the examples"),
                ],
                max_length=12,
            ),
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("tokens", models.JSONField(null=True)),
                ("kind", models.CharField(choices=[("example", "Example"), ("counter", "Counter")], max_length=7)),
                ("content", models.JSONField()),
                ("note", models.TextField(blank=True)),
                ("elsewhere", models.BooleanField(default=True)),
                ("exceptions", models.JSONField(default=list)),
                ("removed", models.BooleanField(default=False)),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="examples", to="annotator.document"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="examples", to="annotator.project"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Practice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "state",
                    models.CharField(
                        choices=[("due", "Due"), ("done", "Done"), ("waived", "Waived")], default="due", max_length=6
                    ),
                ),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "membership",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="practices", to="annotator.membership"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("attempt", models.JSONField(null=True)),
                ("example_ids", models.JSONField(default=list)),
                ("is_right", models.BooleanField(null=True)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotator.document"
                    ),
                ),
                (
                    "practice",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="questions", to="annotator.practice"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddConstraint(
            model_name="practice",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "due")), fields=("membership",), name="one_practice_due"
            ),
        ),
    ]
