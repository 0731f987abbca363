"""Relation types and attributes are declared, and a label set says which of them work was reviewed for."""

import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0020_webhooks"),
    ]

    operations = [
        migrations.AddField(
            model_name="labelset",
            name="scheme",
            field=models.JSONField(default=list),
        ),
        migrations.CreateModel(
            name="Declaration",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(choices=[("relation", "relation type"), ("attribute", "attribute")], max_length=9),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "key",
                    models.CharField(
                        blank=True,
                        max_length=1,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^[0-9a-z]\\Z", "A key is one digit or one lower-case letter."
                            )
                        ],
                    ),
                ),
                ("former_names", models.JSONField(blank=True, default=list)),
                ("retired", models.BooleanField(default=False)),
                ("directed", models.BooleanField(default=True)),
                ("of_document", models.BooleanField(default=False)),
                ("heads", models.JSONField(blank=True, default=list)),
                ("tails", models.JSONField(blank=True, default=list)),
                ("labels", models.JSONField(blank=True, default=list)),
                ("choices", models.JSONField(blank=True, default=list)),
                ("former_choices", models.JSONField(blank=True, default=list)),
                ("default", models.JSONField(blank=True, default=bool)),
                (
                    "hidden_by",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotator.changeset",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="declarations", to="annotator.project"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("retired", False)),
                        fields=("project", "kind", "name"),
                        name="one_declaration_a_name",
                    )
                ],
            },
        ),
    ]
