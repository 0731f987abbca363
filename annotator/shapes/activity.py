"""What the activity log can say. A row holds a code with values, and is worded only when it is shown."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext, pgettext_lazy

from annotator.models import Activity
from models_ml.report_keys import in_words
from models_ml.wording import gettext_noop, ngettext_noop

Value = str | int | Mapping[str, int]


class Wording(NamedTuple):
    kind: str
    text: str
    plural: str = ""
    number: str = ""  # the value that chooses between the two


WORDING = {
    "imported": Wording(
        "import",
        *ngettext_noop("Imported {documents:,} document from {files}", "Imported {documents:,} documents from {files}"),
        "documents",
    ),
    "imported-and-added": Wording(
        "import",
        *ngettext_noop(
            "Imported {new_documents} from {files}, and added to {passages:,} known passage",
            "Imported {new_documents} from {files}, and added to {passages:,} known passages",
        ),
        "passages",
    ),
    "imported-and-related": Wording(
        "import",
        *ngettext_noop(
            "Imported {new_documents} from {files}, and added relations to {related:,} known document",
            "Imported {new_documents} from {files}, and added relations to {related:,} known documents",
        ),
        "related",
    ),
    "imported-unnamed": Wording(
        "import", *ngettext_noop("Imported {documents:,} document", "Imported {documents:,} documents"), "documents"
    ),
    "exported": Wording("export", gettext_noop("Exported as {format}")),
    "exported-with-losses": Wording("export", gettext_noop("Exported as {format}. Left out: {left_out}")),
    "exported-nothing": Wording("export", gettext_noop("Exported as {format}, but there was nothing to write")),
    "exported-snapshot": Wording("export", gettext_noop("Exported the snapshot {name} as {format}")),
    "exported-model": Wording("export", gettext_noop("Exported Model {number}")),
    "bulk-label": Wording(
        "bulk",
        *ngettext_noop(
            "Labelled matches as {label} in {passages:,} passage",
            "Labelled matches as {label} in {passages:,} passages",
        ),
        "passages",
    ),
    "bulk-relabel": Wording(
        "bulk",
        *ngettext_noop(
            "Relabelled spans as {label} in {passages:,} passage",
            "Relabelled spans as {label} in {passages:,} passages",
        ),
        "passages",
    ),
    "bulk-delete": Wording(
        "bulk",
        *ngettext_noop("Deleted spans in {passages:,} passage", "Deleted spans in {passages:,} passages"),
        "passages",
    ),
    "label-renamed": Wording("label", gettext_noop("Renamed the label {old} to {new}")),
    "label-merged": Wording("label", gettext_noop("Merged the label {label} into {into}")),
    "label-deleted": Wording("label", gettext_noop("Deleted the label {label}")),
    "declared": Wording("label", gettext_noop("Added the {kind} {name}")),
    "declaration-renamed": Wording("label", gettext_noop("Renamed the {kind} {old} to {name}")),
    "declaration-changed": Wording("label", gettext_noop("Changed the {what} of the {kind} {name}")),
    "declaration-deleted": Wording("label", gettext_noop("Deleted the {kind} {name}")),
    "role-given": Wording("membership", gettext_noop("Gave {name} the role {role}")),
    "member-removed": Wording("membership", gettext_noop("Removed {name}")),
    "invited": Wording("membership", gettext_noop("Made an invitation for the role {role}")),
    "invitation-revoked": Wording("membership", gettext_noop("Revoked an invitation for the role {role}")),
    "invitation-accepted": Wording("membership", gettext_noop("Took the role {role} by an invitation")),
    "match-confirmed": Wording(
        "membership", gettext_noop("Confirmed that the work of “{annotator}” is that of the member {name}")
    ),
    "match-declined": Wording(
        "membership", gettext_noop("Said that the work of “{annotator}” is not that of the member {name}")
    ),
    "assigned": Wording(
        "assignment",
        *ngettext_noop("Assigned {documents:,} document to {names}", "Assigned {documents:,} documents to {names}"),
        "documents",
    ),
    "unassigned": Wording(
        "assignment",
        *ngettext_noop(
            "Opened {documents:,} document to everyone again", "Opened {documents:,} documents to everyone again"
        ),
        "documents",
    ),
    "training-started": Wording("training", gettext_noop("Started training {model}")),
    "trained": Wording(
        "training",
        *ngettext_noop(
            "Trained Model {number} on {passages:,} passage", "Trained Model {number} on {passages:,} passages"
        ),
        "passages",
    ),
    "model-activated": Wording("training", gettext_noop("Made Model {number} active")),
    "graph-attached": Wording("graph", gettext_noop("Attached the graph {name}")),
    "graph-detached": Wording("graph", gettext_noop("Detached the graph")),
    "guidelines-changed": Wording("project", gettext_noop("Changed the project’s guidelines")),
    "guidelines-of-changed": Wording("label", gettext_noop("Changed the guidelines of {name}")),
    "practice-set": Wording("membership", gettext_noop("Set {name} a practice on the examples")),
    "practice-waived": Wording("membership", gettext_noop("Waived the practice of {name}")),
    "snapshot-made": Wording("snapshot", gettext_noop("Made the snapshot {name}")),
    "snapshot-deleted": Wording("snapshot", gettext_noop("Deleted the snapshot {name}")),
    "project-deleted": Wording("project", gettext_noop("Deleted the project")),
    "project-restored": Wording("project", gettext_noop("Restored the project")),
    "document-erased": Wording("erasure", gettext_noop("Erased a document")),
    "suggester-added": Wording("suggester", gettext_noop("Added the suggester {name}")),
    "suggester-replaced": Wording("suggester", gettext_noop("Replaced the suggester {name}")),
    "suggester-on": Wording("suggester", gettext_noop("Switched on the suggester {name}")),
    "suggester-off": Wording("suggester", gettext_noop("Switched off the suggester {name}")),
    "suggester-deleted": Wording("suggester", gettext_noop("Deleted the suggester {name}")),
    "webhook-added": Wording("webhook", gettext_noop("Added a webhook to {host}")),
    "webhook-changed": Wording("webhook", gettext_noop("Changed the webhook to {host}")),
    "webhook-secret": Wording("webhook", gettext_noop("Replaced the secret of the webhook to {host}")),
    "webhook-deleted": Wording("webhook", gettext_noop("Deleted the webhook to {host}")),
    # Entities go by their ids, since their names are the documents' text.
    "entity-merge": Wording("entity", gettext_noop("Merged entity {others} into entity {entity}")),
    "entity-split": Wording("entity", gettext_noop("Split entity {entity} from entity {others}")),
    "entity-move": Wording("entity", gettext_noop("Moved mentions from entity {others} to entity {entity}")),
    "entity-rename": Wording("entity", gettext_noop("Renamed entity {entity}")),
    "entity-link": Wording("entity", gettext_noop("Changed the link of entity {entity}")),
    "entity-link-and-merge": Wording(
        "entity", gettext_noop("Linked entity {others}, which merged it into entity {entity}")
    ),
    "entity-distinct": Wording("entity", gettext_noop("Said that entity {entity} is not entity {others}")),
    "corpus-tagged": Wording(
        "entity",
        *ngettext_noop(
            "Tagged {passages:,} unreviewed passage with Model {number}",
            "Tagged {passages:,} unreviewed passages with Model {number}",
        ),
        "passages",
    ),
}
UNDONE = "undone"  # among the values of a row that records the undoing of what its code says

# A row holds these in English, whatever the language of whoever made it.
_STORED_WORDS = {
    "kind": {
        "relation type": pgettext_lazy("activity", "relation type"),
        "attribute": pgettext_lazy("activity", "attribute"),
    },
    "role": {
        "annotator": pgettext_lazy("activity", "annotator"),
        "reviewer": pgettext_lazy("activity", "reviewer"),
        "manager": pgettext_lazy("activity", "manager"),
    },
    "what": {
        "name": pgettext_lazy("activity", "name"),
        "direction": pgettext_lazy("activity", "direction"),
        "reach": pgettext_lazy("activity", "reach"),
        "labels": pgettext_lazy("activity", "labels"),
        "choices": pgettext_lazy("activity", "choices"),
        "default": pgettext_lazy("activity", "default"),
    },
}


def worded(activity: Activity) -> str:
    """The rows of the first release have their text, and no code."""
    text = _sentence(WORDING[activity.code], activity.values) if activity.code else activity.text
    return _("Undid: {what}").format(what=text) if activity.values.get(UNDONE) else text


def _sentence(wording: Wording, values: Mapping[str, Any]) -> str:
    shown = {key: _shown(key, value) for key, value in values.items()}
    if "{new_documents}" in wording.text:  # a plural can follow only one of its sentence's two numbers
        count = values["documents"]
        shown["new_documents"] = ngettext("{count:,} document", "{count:,} documents", count).format(count=count)
    text = ngettext(wording.text, wording.plural, values[wording.number]) if wording.plural else _(wording.text)
    return text.format_map(shown)


def _shown(key: str, value: Value) -> str | int:
    if isinstance(value, Mapping):
        counts = (_("{what}: {count:,}").format(what=in_words(what), count=count) for what, count in value.items())
        return pgettext("between clauses", "; ").join(counts)
    if key not in _STORED_WORDS:
        return value
    *first, last = (str(_STORED_WORDS[key].get(word, word)) for word in re.split(", | and ", str(value)))
    if not first:
        return last
    return _("{first} and {last}").format(first=pgettext("in a list", ", ").join(first), last=last)
