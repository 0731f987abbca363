"""A project's glossary: one entry for each meaning of an abbreviation, and for each listed term."""

import hashlib

import regex
from django.db import models
from django.db.models import Case, Q, Value, When
from django.utils.translation import pgettext_lazy

from annotator.models.projects import Label, Project
from models_ml.pairs.mentions import plain

_INFLECTION = regex.compile(r"s\b|\W")


def digest_of(short_name: str, full_name: str) -> str:
    """Full names that differ only in letter case, spacing, punctuation or plurals are one meaning."""
    key = f"{plain(short_name)}\n{_INFLECTION.sub('', full_name.casefold()) or full_name}"
    return hashlib.sha256(key.encode()).hexdigest()[:32]


class Entry(models.Model):
    class State(models.TextChoices):
        FOUND = "found", pgettext_lazy("state of an entry", "Found")
        CONFIRMED = "confirmed", pgettext_lazy("state of an entry", "Confirmed")
        REJECTED = "rejected", pgettext_lazy("state of an entry", "Rejected")

    project = models.ForeignKey(Project, models.CASCADE, related_name="entries", db_index=False)
    digest = models.CharField(max_length=32)
    abbreviation = models.CharField(max_length=200, blank=True)  # empty for a term that has none
    full_name = models.TextField()
    folded = models.TextField()  # both, for searching
    # Each form's first token, to find the entries that a text might mention.
    short_word = models.CharField(max_length=40)
    full_word = models.CharField(max_length=40)
    full_key = models.IntegerField(default=0)  # as a pair's, since many full names begin with the same word
    match_key = models.IntegerField(default=0)  # of the full name, in any punctuation and spacing
    generic = models.BooleanField(default=False)
    # What a person decided in the glossary:
    verdict = models.CharField(max_length=12, blank=True, choices=State)
    chosen_label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")
    merged_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="merged")
    # Derived by `store.entries` from the pairs:
    found = models.PositiveIntegerField(default=0)
    accepted = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    latest_label = models.ForeignKey(Label, models.SET_NULL, null=True, related_name="+")
    # Empty for an entry that was merged away, or that nothing refers to any more.
    state = models.GeneratedField(
        expression=Case(
            When(merged_into__isnull=False, then=Value("")),
            When(~Q(verdict=""), then="verdict"),
            When(accepted__gt=0, then=Value("confirmed")),
            When(refused__gt=0, then=Value("rejected")),
            When(found__gt=0, then=Value("found")),
            default=Value(""),
            output_field=models.CharField(max_length=12),
        ),
        output_field=models.CharField(max_length=12),
        db_persist=True,
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_entry_a_meaning")]
        indexes = [
            models.Index(fields=["project", "short_word"], name="entry_by_short_word"),
            models.Index(fields=["project", "full_word"], name="entry_by_full_word"),
            models.Index(fields=["project", "full_key"], name="entry_by_full_key"),
            models.Index(fields=["project", "match_key"], name="entry_by_match_key"),
            models.Index(fields=["project", "state"], name="entry_by_state"),
            models.Index(fields=["project", "verdict"], name="entry_by_verdict", condition=Q(verdict__gt="")),
        ]

    def __str__(self) -> str:
        return f"{self.full_name} ({self.abbreviation})" if self.abbreviation else self.full_name

    @property
    def state_name(self) -> str:
        return str(self.State(self.state).label) if self.state else ""

    @property
    def label(self) -> Label | None:
        labels = (label.successor for label in (self.chosen_label, self.latest_label) if label)
        return next(filter(None, labels), None)
