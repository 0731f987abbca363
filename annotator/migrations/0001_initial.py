import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Backup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('path', models.TextField()),
                ('created', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='Erasure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='FailedLogin',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(db_index=True, max_length=64)),
                ('created', models.DateTimeField(auto_now_add=True, db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name='Graph',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('digest', models.CharField(max_length=64)),
                ('file', models.CharField(max_length=255)),
                ('report', models.JSONField()),
                ('created', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('prefix', models.CharField(max_length=8)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='api_tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='ChangeSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('import', 'Import'), ('bulk', 'Bulk'), ('label', 'Label')], default='import', max_length=8)),
                ('description', models.TextField(blank=True)),
                ('details', models.JSONField(default=dict)),
                ('undone', models.BooleanField(default=False)),
                ('document_count', models.PositiveIntegerField(default=0)),
                ('passage_count', models.PositiveIntegerField(default=0)),
                ('complete', models.BooleanField(default=False)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Document',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(max_length=200)),
                ('key_is_number', models.BooleanField(default=False)),
                ('file_name', models.TextField(blank=True)),
                ('text', models.TextField()),
                ('meta', models.JSONField(blank=True, default=dict)),
                ('tokens', models.JSONField(blank=True, null=True)),
                ('columns', models.JSONField(blank=True, null=True)),
                ('assignees', models.ManyToManyField(related_name='+', to=settings.AUTH_USER_MODEL)),
                ('change_set', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='documents', to='annotator.changeset')),
            ],
        ),
        migrations.CreateModel(
            name='Annotator',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(blank=True, max_length=200)),
                ('served', models.PositiveIntegerField(default=0)),
                ('user', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('document', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.document')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('import', 'Import'), ('export', 'Export'), ('snapshot', 'Snapshot'), ('cleanup', 'Clean-up'), ('training', 'Training'), ('scoring', 'Scoring'), ('prediction', 'Prediction'), ('mistakes', 'Search for mistakes'), ('graph', 'Graph'), ('archive', 'Model archive')], max_length=12)),
                ('queue', models.CharField(max_length=12)),
                ('options', models.JSONField(default=dict)),
                ('state', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], db_index=True, default='queued', max_length=12)),
                ('progress', models.FloatField(default=0)),
                ('step', models.CharField(blank=True, max_length=80)),
                ('report', models.JSONField(default=dict)),
                ('file', models.CharField(blank=True, max_length=255)),
                ('error', models.TextField(blank=True)),
                ('attempt', models.PositiveIntegerField(default=0)),
                ('heartbeat', models.DateTimeField(null=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('finished', models.DateTimeField(null=True)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.AddField(
            model_name='changeset',
            name='job',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='change_sets', to='annotator.job'),
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('colour', models.CharField(max_length=7, validators=[django.core.validators.RegexValidator('^#[0-9a-fA-F]{6}\\Z', 'Write a colour as #rrggbb.')])),
                ('key', models.CharField(blank=True, max_length=1, validators=[django.core.validators.RegexValidator('^[0-9a-z]\\Z', 'A key is one digit or one lower-case letter.')])),
                ('retired', models.BooleanField(default=False)),
                ('merged_into', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.label')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Entry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=32)),
                ('abbreviation', models.CharField(blank=True, max_length=200)),
                ('full_name', models.TextField()),
                ('folded', models.TextField()),
                ('short_word', models.CharField(max_length=40)),
                ('full_word', models.CharField(max_length=40)),
                ('generic', models.BooleanField(default=False)),
                ('verdict', models.CharField(blank=True, choices=[('found', 'Found'), ('confirmed', 'Confirmed'), ('rejected', 'Rejected')], max_length=12)),
                ('found', models.PositiveIntegerField(default=0)),
                ('accepted', models.PositiveIntegerField(default=0)),
                ('refused', models.PositiveIntegerField(default=0)),
                ('state', models.GeneratedField(db_persist=True, expression=models.Case(models.When(merged_into__isnull=False, then=models.Value('')), models.When(models.Q(('verdict', ''), _negated=True), then='verdict'), models.When(accepted__gt=0, then=models.Value('confirmed')), models.When(refused__gt=0, then=models.Value('rejected')), models.When(found__gt=0, then=models.Value('found')), default=models.Value(''), output_field=models.CharField(max_length=12)), output_field=models.CharField(max_length=12))),
                ('merged_into', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='merged', to='annotator.entry')),
                ('chosen_label', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.label')),
                ('latest_label', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.label')),
            ],
        ),
        migrations.CreateModel(
            name='ModelVersion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('folder', models.CharField(max_length=255)),
                ('settings', models.JSONField()),
                ('encoder_revision', models.CharField(blank=True, max_length=64)),
                ('report', models.JSONField()),
                ('scores', models.JSONField(null=True)),
                ('revision_ids', models.JSONField()),
                ('hours', models.FloatField(default=0)),
                ('pinned', models.BooleanField(default=False)),
                ('pruned', models.BooleanField(default=False)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('graph', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='model_versions', to='annotator.graph')),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='model_versions', to='annotator.job')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Passage',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('text', models.TextField()),
                ('tokens', models.JSONField(blank=True, null=True)),
                ('folded', models.TextField()),
                ('held_out', models.BooleanField(default=False)),
                ('draw', models.FloatField(default=0)),
                ('flagged', models.BooleanField(default=False)),
                ('wanted', models.PositiveSmallIntegerField(default=1)),
                ('done', models.PositiveSmallIntegerField(default=0)),
                ('accepted', models.BooleanField(default=False)),
                ('settled', models.BooleanField(default=False)),
                ('open', models.BooleanField(default=True)),
                ('conflict', models.BooleanField(default=False)),
                ('priority', models.FloatField(default=0)),
                ('uncertainty', models.FloatField(blank=True, null=True)),
                ('reason', models.CharField(blank=True, max_length=120)),
                ('lot', models.FloatField(default=0)),
                ('scored', models.PositiveIntegerField(default=0)),
                ('document', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='annotator.document')),
            ],
        ),
        migrations.CreateModel(
            name='FoundPair',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('full_start', models.PositiveIntegerField()),
                ('full_end', models.PositiveIntegerField()),
                ('short_start', models.PositiveIntegerField()),
                ('short_end', models.PositiveIntegerField()),
                ('full_name', models.TextField()),
                ('short_name', models.TextField()),
                ('rule', models.CharField(max_length=60)),
                ('confidence', models.FloatField(null=True)),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='found_pairs', to='annotator.document')),
                ('entry', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='%(class)ss', to='annotator.entry')),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='found_pairs', to='annotator.passage')),
            ],
            options={
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='Comment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('for_everyone', models.BooleanField()),
                ('text', models.TextField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.annotator')),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comments', to='annotator.passage')),
            ],
            options={
                'ordering': ['id'],
            },
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('language', models.CharField(blank=True, help_text='A code such as en, zh, es, fr, de, nl. Leave it empty to recognise the language from the text.', max_length=12, validators=[django.core.validators.RegexValidator('^[a-z]{2,3}(-[A-Za-z]+)?\\Z', 'Use a language code such as en or zh.')])),
                ('holdout', models.FloatField(default=0.1, help_text='This share of newly imported text is never trained on, so that scores are honest.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(0.9)], verbose_name='held-out share')),
                ('generic_entities', models.BooleanField(default=False, help_text='Whether to suggest spans on defined terms such as “the Company”, “Borrower” and 公司.', verbose_name='generic terms are entities')),
                ('guidelines', models.TextField(blank=True, help_text='Shown beside the text during review.')),
                ('auto_train', models.BooleanField(default=True, verbose_name='retrain as people work')),
                ('strategy', models.CharField(choices=[('balanced', 'balanced'), ('random', 'random'), ('least-confidence', 'least-confidence'), ('mnlp', 'mnlp'), ('entropy', 'entropy'), ('bald', 'bald')], default='balanced', max_length=20, verbose_name='how passages are chosen')),
                ('order', models.CharField(choices=[('passages', 'The most useful passage, from any document'), ('documents', 'The most useful document, from start to end')], default='passages', max_length=12, verbose_name='what comes next')),
                ('blind_holdout', models.BooleanField(default=True, help_text='People tend to accept what is suggested, which would flatter the score.', verbose_name="show held-out passages without the model's suggestions")),
                ('annotators_per_passage', models.PositiveSmallIntegerField(default=1, help_text="None sees another's work.", validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(20)])),
                ('overlap_share', models.FloatField(default=1, help_text='The share of passages that get that many. The rest get one.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('unassisted_share', models.FloatField(default=0, help_text='Shown with no suggestions, to measure what suggestions do.', validators=[django.core.validators.MinValueValidator(0), django.core.validators.MaxValueValidator(1)])),
                ('training_options', models.JSONField(blank=True, default=dict, editable=False)),
                ('trained_up_to', models.BigIntegerField(default=0, editable=False)),
                ('trained_on', models.PositiveIntegerField(default=0, editable=False)),
                ('round', models.PositiveIntegerField(default=0, editable=False)),
                ('model_round', models.PositiveIntegerField(default=0, editable=False)),
                ('has_assignments', models.BooleanField(default=False, editable=False)),
                ('deleted', models.DateTimeField(blank=True, null=True)),
                ('is_demo', models.BooleanField(default=False, editable=False)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('active_model', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.modelversion')),
                ('graph', models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.graph')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.AddField(
            model_name='passage',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='passages', to='annotator.project'),
        ),
        migrations.AddField(
            model_name='modelversion',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='model_versions', to='annotator.project'),
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('manager', 'Manager')], default='manager', max_length=12)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='annotator.project')),
            ],
        ),
        migrations.CreateModel(
            name='LabelSet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('label_ids', models.JSONField(default=list)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='label_sets', to='annotator.project')),
            ],
        ),
        migrations.AddField(
            model_name='label',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='annotator.project'),
        ),
        migrations.AddField(
            model_name='job',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='annotator.project'),
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('role', models.CharField(choices=[('annotator', 'annotator'), ('reviewer', 'reviewer'), ('manager', 'manager')], max_length=12)),
                ('expires', models.DateTimeField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='annotator.project')),
            ],
        ),
        migrations.AddField(
            model_name='graph',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='graphs', to='annotator.project'),
        ),
        migrations.AddField(
            model_name='entry',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='entries', to='annotator.project'),
        ),
        migrations.AddField(
            model_name='document',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='documents', to='annotator.project'),
        ),
        migrations.AddField(
            model_name='changeset',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='change_sets', to='annotator.project'),
        ),
        migrations.AddField(
            model_name='annotator',
            name='project',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='annotators', to='annotator.project'),
        ),
        migrations.CreateModel(
            name='Activity',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('who', models.CharField(blank=True, max_length=150)),
                ('kind', models.CharField(max_length=12)),
                ('text', models.TextField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('change_set', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.changeset')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='activities', to='annotator.project')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.CreateModel(
            name='Revision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('status', models.CharField(choices=[('draft', 'draft'), ('accepted', 'accepted'), ('skipped', 'skipped')], max_length=8)),
                ('pairs_reviewed', models.BooleanField()),
                ('final', models.BooleanField(default=False)),
                ('shown', models.JSONField(null=True)),
                ('changed', models.BooleanField(null=True)),
                ('seconds', models.FloatField(null=True)),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('latest', models.BooleanField(default=True)),
                ('standing', models.BooleanField(default=False)),
                ('gold', models.BooleanField(default=False)),
                ('annotator', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='revisions', to='annotator.annotator')),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('change_set', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='annotator.changeset')),
                ('passage', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='revisions', to='annotator.passage')),
                ('reviewed_for', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='+', to='annotator.labelset')),
            ],
        ),
        migrations.CreateModel(
            name='Pair',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('full_start', models.PositiveIntegerField()),
                ('full_end', models.PositiveIntegerField()),
                ('short_start', models.PositiveIntegerField()),
                ('short_end', models.PositiveIntegerField()),
                ('full_name', models.TextField()),
                ('short_name', models.TextField()),
                ('document', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.document')),
                ('entry', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='%(class)ss', to='annotator.entry')),
                ('label', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='pairs', to='annotator.label')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pairs', to='annotator.revision')),
            ],
            options={
                'ordering': ['short_start', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Mistake',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('score', models.FloatField()),
                ('reason', models.CharField(max_length=200)),
                ('revision', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='mistake', to='annotator.revision')),
            ],
        ),
        migrations.CreateModel(
            name='Snapshot',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('file', models.CharField(max_length=255)),
                ('sha256', models.CharField(max_length=64)),
                ('sheet', models.JSONField()),
                ('held_out', models.JSONField()),
                ('revision_ids', models.JSONField()),
                ('created', models.DateTimeField(auto_now_add=True)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='snapshots', to='annotator.project')),
            ],
            options={
                'ordering': ['-id'],
            },
        ),
        migrations.AddField(
            model_name='modelversion',
            name='snapshot',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.snapshot'),
        ),
        migrations.CreateModel(
            name='Span',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('start', models.PositiveIntegerField()),
                ('end', models.PositiveIntegerField()),
                ('role', models.CharField(blank=True, choices=[('F', 'F'), ('A', 'A'), ('S', 'S')], max_length=1)),
                ('concept', models.CharField(blank=True, max_length=200)),
                ('full_name', models.TextField(blank=True)),
                ('source', models.CharField(choices=[('person', 'person'), ('rule', 'rule'), ('model', 'model'), ('propagation', 'propagation'), ('glossary', 'glossary'), ('import', 'import'), ('bulk', 'bulk')], max_length=12)),
                ('gold', models.BooleanField(default=False)),
                ('label', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.RESTRICT, related_name='spans', to='annotator.label')),
                ('revision', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='spans', to='annotator.revision')),
            ],
            options={
                'ordering': ['start', 'end', 'id'],
            },
        ),
        migrations.CreateModel(
            name='Suggestion',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(choices=[('model', 'Model'), ('import', 'Import'), ('bulk', 'Bulk'), ('propagation', 'Propagation')], max_length=12)),
                ('spans', models.JSONField(default=list)),
                ('pairs', models.JSONField(default=list)),
                ('annotator', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotator.annotator')),
                ('change_set', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='suggestions', to='annotator.changeset')),
                ('model_version', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotator.modelversion')),
                ('passage', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='suggestions', to='annotator.passage')),
            ],
        ),
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('queue', models.CharField(max_length=12)),
                ('name', models.CharField(max_length=255)),
                ('device', models.CharField(default='cpu', max_length=100)),
                ('memory', models.PositiveIntegerField(default=0, verbose_name='memory (MB)')),
                ('seen', models.DateTimeField(verbose_name='last heartbeat')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('queue', 'name'), name='one_worker_a_name')],
            },
        ),
        migrations.CreateModel(
            name='Lease',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('expires', models.DateTimeField()),
                ('annotator', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='leases', to='annotator.annotator')),
                ('passage', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='leases', to='annotator.passage')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('passage', 'annotator'), name='one_lease_a_person')],
            },
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(fields=['document', 'start'], name='passage_in_document'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(fields=['project', 'id'], name='passage_in_project'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(condition=models.Q(('held_out', False), ('open', True)), fields=['project', '-priority', 'id'], name='queue'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(condition=models.Q(('held_out', True), ('open', True)), fields=['project', '-priority', 'id'], name='held_out'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(condition=models.Q(('accepted', False), ('held_out', False)), fields=['project', 'scored', 'lot'], name='rotation'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(condition=models.Q(('accepted', True)), fields=['project', 'open'], name='accepted'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(condition=models.Q(('conflict', True)), fields=['project', 'id'], name='conflicts'),
        ),
        migrations.AddIndex(
            model_name='passage',
            index=models.Index(condition=models.Q(('flagged', True)), fields=['project', 'id'], name='flagged'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='one_membership'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(condition=models.Q(('retired', False)), fields=('project', 'name'), name='one_label_a_name'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(condition=models.Q(('retired', False), models.Q(('key', ''), _negated=True)), fields=('project', 'key'), name='one_label_a_key'),
        ),
        migrations.AddIndex(
            model_name='entry',
            index=models.Index(fields=['project', 'short_word'], name='entry_by_short_word'),
        ),
        migrations.AddIndex(
            model_name='entry',
            index=models.Index(fields=['project', 'full_word'], name='entry_by_full_word'),
        ),
        migrations.AddConstraint(
            model_name='entry',
            constraint=models.UniqueConstraint(fields=('project', 'digest'), name='one_entry_a_meaning'),
        ),
        migrations.AddIndex(
            model_name='document',
            index=models.Index(fields=['project', 'id'], name='document_in_project'),
        ),
        migrations.AddConstraint(
            model_name='document',
            constraint=models.UniqueConstraint(fields=('project', 'key'), name='one_document_a_key'),
        ),
        migrations.AddConstraint(
            model_name='annotator',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='one_annotator_a_name'),
        ),
        migrations.AddIndex(
            model_name='revision',
            index=models.Index(fields=['annotator', 'id'], name='revision_by_annotator'),
        ),
        migrations.AddConstraint(
            model_name='revision',
            constraint=models.UniqueConstraint(fields=('passage', 'annotator', 'number'), name='one_revision_a_number'),
        ),
        migrations.AddConstraint(
            model_name='revision',
            constraint=models.UniqueConstraint(condition=models.Q(('gold', True)), fields=('passage',), name='one_gold_revision'),
        ),
        migrations.AddConstraint(
            model_name='snapshot',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='one_snapshot_a_name'),
        ),
        migrations.AddConstraint(
            model_name='modelversion',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='one_version_a_number'),
        ),
        migrations.AddIndex(
            model_name='span',
            index=models.Index(fields=['label', 'gold'], name='span_by_label'),
        ),
    ]
