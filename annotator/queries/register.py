"""Reading the register of entities. Call `services.register.catch_up` first."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db.models import Count, F, Q, QuerySet, Sum
from django.http import Http404
from django.utils.translation import gettext as _

from annotator.models import Document, Passage, Project
from annotator.models.entities import Alias, Entity, Mention
from annotator.shapes.register import DuplicateJson, EntityDetail, EntityJson, EntityMention, EntityName, RegisterReport
from annotator.store.register_duplicates import Likely
from annotator.store.vocabulary import vocabulary_of
from models_ml.entities.duplicates import reason_in_words
from models_ml.searching import search_key
from models_ml.text import folded

ALIASES, NAMES = 20, 500  # of an entity: in a list, and on its own
CONTEXT = 100  # characters on each side of a mention
_LONGEST_CHAIN = 50  # of successors

_ORDERS = {
    "mentions": F("mentions").desc(),
    "documents": F("documents").desc(),
    "predicted": (F("mentions") - F("accepted")).desc(),
    "name": F("sort_name").asc(),
}
_FILTERS = {
    "": Q(),
    "accepted": Q(accepted__gt=0),
    "predicted": Q(accepted=0),
    "unreviewed": Q(accepted__lt=F("mentions")),
    "linked": ~Q(concept=""),
    "unlinked": Q(concept="", in_no_graph=False),
    "in_no_graph": Q(in_no_graph=True),
}


def entities_of(
    project: Project,
    q: str = "",
    label: str = "",
    state: str = "",
    link: str = "",
    concept: str = "",
    document: str = "",
    sort: str = "",
) -> QuerySet[Entity]:
    entities = project.entities.filter(_FILTERS[state], _FILTERS[link], mentions__gt=0)
    for word in search_key(q).split():
        entities = entities.filter(folded__contains=word)
    if label:
        vocabulary = vocabulary_of(project)
        keys = vocabulary.family(vocabulary.keys[label]) if label in vocabulary.keys else set()
        entities = entities.filter(label__in=[int(key) for key in keys])
    if concept:
        entities = entities.filter(concept=concept)
    if document:
        own = project.mentions.filter(document__in=project.documents.filter(key=document).values("pk"))
        entities = entities.filter(pk__in=own.values("alias__entity"))
    return entities.defer("folded").order_by(_ORDERS[sort or "mentions"], "pk")


def totals_of(project: Project) -> RegisterReport:
    sums = project.entities.filter(mentions__gt=0).aggregate(
        entities=Count("*"), every=Sum("mentions", default=0), gold=Sum("accepted", default=0)
    )
    return RegisterReport(entities=sums["entities"], mentions=sums["every"], predicted=sums["every"] - sums["gold"])


def present_entity(entity: Entity | None) -> Entity | None:
    """Itself; or the one that its mentions went to; or None if they are gone."""
    for _step in range(_LONGEST_CHAIN):
        if entity is None or entity.mentions:
            return entity
        entity = entity.successor
    return None


def entity_or_404(project: Project, pk: int) -> Entity:
    """For one that has become part of another, that other."""
    if (entity := present_entity(project.entities.filter(pk=pk).first())) is None:
        raise Http404(_("There is no such entity, or it has no mentions any more."))
    return entity


def entities_json(project: Project, entities: Sequence[Entity]) -> list[EntityJson]:
    labels = vocabulary_of(project).names
    names: dict[int, Counter[str]] = defaultdict(Counter)
    aliases = Alias.objects.filter(entity__in=[entity.pk for entity in entities], mentions__gt=0)
    for pk, text, stands_for, mentions in aliases.values_list("entity", "text", "name", "mentions"):
        names[pk].update({stands_for: 0, text: mentions})
    return [
        EntityJson(
            id=entity.pk,
            name=entity.name,
            label=labels.get(str(entity.label_id)),
            aliases=[text for text in _commonest_first(names[entity.pk]) if text != entity.name][:ALIASES],
            mentions=entity.mentions,
            predicted=entity.predicted,
            documents=entity.documents,
            concept=entity.concept or None,
            in_no_graph=entity.in_no_graph,
            linked_here=entity.linked,
            version=entity.version,
        )
        for entity in entities
    ]


def _commonest_first(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda text: (-counts[text], text))


def entity_json(project: Project, entity: Entity) -> EntityJson:
    return entities_json(project, [entity])[0]


def entity_detail(project: Project, entity: Entity) -> EntityDetail:
    """What a text stands for is the same in any letter case."""
    names: dict[tuple[str, str], EntityName] = {}
    aliases = entity.aliases.filter(mentions__gt=0).order_by("-mentions", "name")
    for text, name, mentions in aliases.values_list("text", "name", "mentions"):
        own = EntityName(text=text, stands_for=text if folded(name) == folded(text) else name, mentions=0)
        names.setdefault((text, folded(name)), own)["mentions"] += mentions
    commonest = sorted(names.values(), key=lambda name: (-name["mentions"], name["text"]))[:NAMES]
    return EntityDetail(**entity_json(project, entity), names=commonest)


def duplicates_json(project: Project, pairs: Sequence[Likely]) -> list[DuplicateJson]:
    entities = list(project.entities.filter(pk__in={pk for likely in pairs for pk in likely[:2]}))
    shown = {entity["id"]: entity for entity in entities_json(project, entities)}
    return [
        DuplicateJson(one=shown[one], other=shown[other], reason=reason_in_words(reason))
        for one, other, reason in pairs
    ]


def documents_of(entity: Entity, most: int) -> list[tuple[Document, int]]:
    """Those that mention it most, each with how often."""
    counts = Mention.objects.filter(alias__entity=entity).values_list("document").annotate(count=Count("*"))
    top = dict(counts.order_by("-count", "document")[:most])
    documents = Document.objects.only("key", "key_is_number").in_bulk(top)
    return [(documents[pk], count) for pk, count in top.items() if pk in documents]


def other_concepts(entity: Entity) -> list[tuple[str, int]]:
    """Those that its spans have and that it does not, each with its number of mentions."""
    others = entity.aliases.filter(mentions__gt=0).exclude(concept__in=["", entity.concept])
    return list(others.values_list("concept").annotate(every=Sum("mentions")).order_by("-every", "concept"))


def mentions_of(entity: Entity, state: str = "", text: str = "", document: str = "") -> QuerySet[Mention]:
    """In reading order."""
    aliases = entity.aliases.filter(text=text) if text else entity.aliases.all()
    mentions = Mention.objects.filter(alias__in=aliases.values("pk"))
    if state:
        mentions = mentions.filter(accepted=state == "accepted")
    if document:
        mentions = mentions.filter(
            document__in=Document.objects.filter(project=entity.project_id, key=document).values("pk")
        )
    return mentions.order_by("document_id", "start", "end", "pk")


def mentions_json(project: Project, mentions: Sequence[Mention]) -> list[EntityMention]:
    """Each in its passage. While the register is catching up, that may be gone, and then it has no context."""
    labels = vocabulary_of(project).names
    aliases = Alias.objects.in_bulk({mention.alias_id for mention in mentions})
    passages = Passage.objects.only("start", "end", "text").in_bulk({mention.passage_id for mention in mentions})
    documents = Document.objects.only("key", "key_is_number").in_bulk({mention.document_id for mention in mentions})
    shown = []
    for mention in (one for one in mentions if one.document_id in documents and one.alias_id in aliases):
        alias, passage = aliases[mention.alias_id], passages.get(mention.passage_id)
        before, text, after = "", alias.text, ""
        if passage and passage.start <= mention.start and mention.end <= passage.end:
            start, end = mention.start - passage.start, mention.end - passage.start
            before, after = passage.text[max(0, start - CONTEXT) : start], passage.text[end : end + CONTEXT]
            text = passage.text[start:end]
        shown.append(
            EntityMention(
                id=mention.pk,
                document=documents[mention.document_id].record_id,
                passage=mention.passage_id,
                start=mention.start,
                end=mention.end,
                before=before,
                text=text,
                after=after,
                label=labels.get(str(alias.label_id)),
                accepted=mention.accepted,
                confidence=mention.confidence,
                moved=alias.placed is not None,
            )
        )
    return shown
