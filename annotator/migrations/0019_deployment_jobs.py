from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotator", "0018_entry_by_verdict"),
    ]

    operations = [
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
                ],
                max_length=12,
            ),
        ),
    ]
