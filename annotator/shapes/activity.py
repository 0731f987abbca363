"""What the activity log can say. A row holds a code with values, and is worded only when it is shown."""

from collections.abc import Mapping
from typing import NamedTuple

from annotator.models import Activity
from models_ml.wording import filled

Value = str | int | Mapping[str, int]


class Wording(NamedTuple):
    kind: str
    text: str


WORDING = {
    "imported": Wording("import", "Imported {documents:of document} from {files}"),
    "imported-and-added": Wording(
        "import", "Imported {documents:of document} from {files}, and added to {passages:of known passage}"
    ),
    "imported-and-related": Wording(
        "import", "Imported {documents:of document} from {files}, and added relations to {related:of known document}"
    ),
    "imported-unnamed": Wording("import", "Imported {documents:of document}"),
    "exported": Wording("export", "Exported as {format}"),
    "exported-with-losses": Wording("export", "Exported as {format}. Left out: {left_out}"),
    "exported-nothing": Wording("export", "Exported as {format}, but there was nothing to write"),
    "exported-snapshot": Wording("export", "Exported the snapshot {name} as {format}"),
    "exported-model": Wording("export", "Exported Model {number}"),
    "bulk-label": Wording("bulk", "Labelled matches as {label} in {passages:of passage}"),
    "bulk-relabel": Wording("bulk", "Relabelled spans as {label} in {passages:of passage}"),
    "bulk-delete": Wording("bulk", "Deleted spans in {passages:of passage}"),
    "label-renamed": Wording("label", "Renamed the label {old} to {new}"),
    "label-merged": Wording("label", "Merged the label {label} into {into}"),
    "label-deleted": Wording("label", "Deleted the label {label}"),
    "declared": Wording("label", "Added the {kind} {name}"),
    "declaration-renamed": Wording("label", "Renamed the {kind} {old} to {name}"),
    "declaration-changed": Wording("label", "Changed the {what} of the {kind} {name}"),
    "declaration-deleted": Wording("label", "Deleted the {kind} {name}"),
    "role-given": Wording("membership", "Gave {name} the role {role}"),
    "member-removed": Wording("membership", "Removed {name}"),
    "invited": Wording("membership", "Made an invitation for the role {role}"),
    "invitation-revoked": Wording("membership", "Revoked an invitation for the role {role}"),
    "invitation-accepted": Wording("membership", "Took the role {role} by an invitation"),
    "match-confirmed": Wording("membership", "Confirmed that the work of “{annotator}” is that of the member {name}"),
    "match-declined": Wording("membership", "Said that the work of “{annotator}” is not that of the member {name}"),
    "assigned": Wording("assignment", "Assigned {documents:of document} to {names}"),
    "unassigned": Wording("assignment", "Opened {documents:of document} to everyone again"),
    "training-started": Wording("training", "Started training {model}"),
    "trained": Wording("training", "Trained Model {number} on {passages:of passage}"),
    "model-activated": Wording("training", "Made Model {number} active"),
    "graph-attached": Wording("graph", "Attached the graph {name}"),
    "graph-detached": Wording("graph", "Detached the graph"),
    "snapshot-made": Wording("snapshot", "Made the snapshot {name}"),
    "snapshot-deleted": Wording("snapshot", "Deleted the snapshot {name}"),
    "project-deleted": Wording("project", "Deleted the project"),
    "project-restored": Wording("project", "Restored the project"),
    "document-erased": Wording("erasure", "Erased a document"),
    "suggester-added": Wording("suggester", "Added the suggester {name}"),
    "suggester-replaced": Wording("suggester", "Replaced the suggester {name}"),
    "suggester-on": Wording("suggester", "Switched on the suggester {name}"),
    "suggester-off": Wording("suggester", "Switched off the suggester {name}"),
    "suggester-deleted": Wording("suggester", "Deleted the suggester {name}"),
    "webhook-added": Wording("webhook", "Added a webhook to {host}"),
    "webhook-changed": Wording("webhook", "Changed the webhook to {host}"),
    "webhook-secret": Wording("webhook", "Replaced the secret of the webhook to {host}"),
    "webhook-deleted": Wording("webhook", "Deleted the webhook to {host}"),
    # Entities go by their ids, since their names are the documents' text.
    "entity-merge": Wording("entity", "Merged entity {others} into entity {entity}"),
    "entity-split": Wording("entity", "Split entity {entity} from entity {others}"),
    "entity-move": Wording("entity", "Moved mentions from entity {others} to entity {entity}"),
    "entity-rename": Wording("entity", "Renamed entity {entity}"),
    "entity-link": Wording("entity", "Changed the link of entity {entity}"),
    "entity-link-and-merge": Wording("entity", "Linked entity {others}, which merged it into entity {entity}"),
    "entity-distinct": Wording("entity", "Said that entity {entity} is not entity {others}"),
    "corpus-tagged": Wording("entity", "Tagged {passages:of unreviewed passage} with Model {number}"),
}
UNDONE = "undone"  # among the values of a row that records the undoing of what its code says
_UNDID = "Undid: {what}"


def worded(activity: Activity) -> str:
    """The rows of the first release have their text, and no code."""
    text = activity.text
    if activity.code:
        text = filled(WORDING[activity.code].text, {key: _shown(value) for key, value in activity.values.items()})
    return _UNDID.format(what=text) if activity.values.get(UNDONE) else text


def _shown(value: Value) -> str | int:
    if isinstance(value, Mapping):
        return "; ".join(f"{what}: {count:,}" for what, count in value.items())
    return value
