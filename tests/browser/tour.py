"""A project with something on every page, and the address of each page."""

from tests.annotator.routes import PARTS
from tests.samples import corpus, jsonl, marked

MISSING = "/missing/"
IN_CHINESE = marked(
    "[江苏远帆新能源科技集团有限公司|ORG]（以下简称“[远帆集团|ORG]”）在[南京|LOC]召开股东大会。", id="zh"
)


def furnish(server):
    """The first address is the project's home."""
    pool = ({"text": record.text} for record in corpus(6, 1))
    pk = server.project(jsonl(*corpus(16), *pool), annotators_per_passage=2, holdout=0.2, unassisted_share=0.01)
    base = f"projects/{pk}/"
    for path, body in ("snapshots", {"name": "v1"}), ("trainings", {"epochs": 8}), ("exports", {"format": "conll"}):
        server.finished(server.api("POST", f"{base}{path}/", body))
    for person, label in (server.colleague(pk, f"bo{pk}"), "ORG"), (server.colleague(pk, f"cy{pk}"), "LOC"):
        passage = person.api("POST", f"{base}next/")
        span = {"start": passage["tokens"][1][0], "end": passage["tokens"][1][1], "label": label}
        person.api("PUT", f"passages/{passage['id']}/annotation/", passage | {"status": "accepted", "spans": [span]})
    person.api("POST", f"passages/{passage['id']}/comments/", {"text": "这里的“集团”算不算机构名称的一部分？"})
    server.finished(server.upload(pk, jsonl(IN_CHINESE, {"text": 1})))
    server.finished(server.api("POST", f"{base}snapshots/", {"name": "第二版"}))
    new, old = sorted((snapshot["id"] for snapshot in server.api("GET", f"{base}snapshots/")), reverse=True)
    entry = server.api("GET", f"{base}glossary/")[0]["id"]
    tails = "", "review/", "review/?queue=conflicts", "documents/", "search/?q=lima", "glossary/", f"glossary/{entry}/"
    tails += "models/", "team/", "import/", f"export/?old={old}&new={new}", "activity/", "settings/"
    tails += "comments/", "settings/relation-types/new/"
    invitation = server.api("POST", f"{base}invitations/", {"role": "reviewer"})["link"]
    others = (
        "/",
        f"/projects/{server.project(labels=(), name='二〇二四年沪深两市上市公司公告中的机构、人物与地点')}/",
        f"/documents/{passage['document_id']}/",
        "/accounts/login/",
        "/accounts/tokens/",
        "/accounts/password/",
    )
    others += tuple(address for part in PARTS for address in part.pages(server, pk))
    document = server.api("GET", f"{base}documents/zh/")["document_id"]
    (settled,) = server.api("GET", f"documents/{document}/passages/")
    server.api("POST", f"passages/{settled['id']}/examples/", {"note": "全称和简称都要标注。"})
    practice = server.api("POST", f"{base}practices/", {"username": f"bo{pk}"})["id"]
    tails += (f"guidelines/practices/{practice}/",)
    return [*(f"/{base}{tail}" for tail in tails), *others, "/accounts/reset/", invitation, MISSING]
