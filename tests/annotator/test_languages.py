"""Which language a person gets, and what stays the same in all of them."""

import re

import pytest
from django.core import mail
from django.db import OperationalError
from django.template import Context, Template
from django.test import Client
from django.utils import translation

from annotator.backends import ThrottledBackend
from annotator.models import Job, Preference, Project
from annotator.services.jobs import Attempt, create_job
from annotator.shapes.jobs import CleanupJob
from tests.samples import marked

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}
HAN = re.compile("[\u4e00-\u9fff]")


def language_of(client, address="/accounts/login/", **headers):
    reply = client.get(address, headers=headers)
    (language,) = re.findall(r'<html lang="([\w-]+)"', reply.text)
    assert reply["Content-Language"] == language
    return language


def browser_of(person, **headers):
    browser = Client(headers=headers)
    browser.force_login(person.user)
    return browser


def speaking_chinese(person):
    person.defaults["HTTP_ACCEPT_LANGUAGE"] = "zh"
    return person


@pytest.mark.parametrize(
    ("header", "language"),
    [
        *((header, "zh-hans") for header in ("zh", "zh-CN", "zh-Hans-SG", "zh-TW", "zh-HK", "fr,zh;q=0.5")),
        *((header, "en") for header in ("", "de-DE,de;q=0.9", "en-GB,zh;q=0.5", "*", ";;q=,")),
    ],
)
def test_the_browser_chooses_until_a_person_does(db, client, header, language):
    assert language_of(client, **{"Accept-Language": header}) == language
    assert translation.get_language() == "en"  # or the thread's next work would be in it


def test_a_language_that_byname_lacks_gets_none_of_djangos_words_either(ada):
    reply = ada.post("/api/v1/projects/", {}, headers={"Accept-Language": "de"})
    assert reply.json() == {"name": ["This field is required."]}


def test_a_choice_before_logging_in_stays_in_that_browser(db, client):
    assert "简体中文（由模型翻译）" in client.get("/accounts/login/").text
    reply = client.post("/language/", {"language": "zh-hans", "next": "/accounts/login/?next=/projects/1/"})
    assert reply.url == "/accounts/login/?next=/projects/1/"
    assert (language_of(client), language_of(Client())) == ("zh-hans", "en")
    client.post("/language/", {"language": ""})
    assert language_of(client) == "en"


def test_an_accounts_choice_outranks_every_browser_and_is_nobody_elses(ada):
    at_work, at_home = browser_of(ada, **CHINESE), browser_of(ada)
    at_work.post("/language/", {"language": "en"})
    at_home.post("/language/", {"language": "zh-hans"})
    for address in "/", "/missing/":
        assert language_of(at_work, address) == language_of(browser_of(ada), address) == "zh-hans"
    assert language_of(browser_of(ada.colleague("bo")), "/") == "en"
    assert not HAN.search(ada.get("/api/v1/projects/99/").json()["detail"])  # a program with her token
    at_home.post("/language/", {"language": ""})
    assert (language_of(at_home, "/"), language_of(browser_of(ada, **CHINESE), "/")) == ("en", "zh-hans")


def test_a_language_that_this_release_lacks_leaves_the_choice_to_the_browser(ada):
    Preference.objects.create(user=ada.user, language="de")
    assert language_of(browser_of(ada, **CHINESE), "/") == "zh-hans"


def test_a_bad_choice_changes_nothing_and_leads_nowhere_else(ada, page):
    for body in {}, {"language": "de"}, {"language": "zh-hans\0"}:
        assert page.post("/language/", body).status_code == 400
    assert page.get("/language/?language=zh-hans").status_code == 405
    assert not Preference.objects.exists()
    for elsewhere in "https://example.com/", "//example.com/", "/\\example.com", "logout", "":
        assert page.post("/language/", {"language": "en", "next": elsewhere}).url == "/"


def test_only_a_chinese_page_loads_a_catalogue_and_a_browser_keeps_it(db, client):
    assert "/language/scripts/" not in client.get("/accounts/login/").text
    (address,) = re.findall(r'src="(/language/scripts/[^"]+)"', client.get("/accounts/login/", headers=CHINESE).text)
    script = client.get(address)
    assert re.search(r'"All saved": "\\u', script.text)
    assert "no-store" not in script["Cache-Control"]
    assert client.get(address, headers={"If-None-Match": script["ETag"]}).status_code == 304
    assert client.get("/language/scripts/de.js").status_code == 404


def test_errors_of_byname_django_and_the_rest_framework_are_in_chinese(ada):
    ada, browser = speaking_chinese(ada), browser_of(ada, **CHINESE)
    said = [
        ada.post(f"{ada.base}/trainings/", {}).json()["detail"],
        ada.post("/api/v1/projects/", {}).json()["name"][0],
        ada.get(f"{ada.base}/webhooks/99/").json()["detail"],
    ]
    short = {"old_password": "long-password", "new_password1": "short", "new_password2": "short"}
    said += browser.post("/accounts/password/", short).context["form"].errors["new_password2"]
    assert [words for words in said if re.search("[a-z]", words) or not HAN.search(words)] == []


def test_an_outage_is_told_in_the_browsers_language(ada, monkeypatch):
    def fail(self, user_id):
        raise OperationalError("database is locked")

    browser = browser_of(ada, **CHINESE)
    browser.raise_request_exception = False
    monkeypatch.setattr(ThrottledBackend, "get_user", fail)
    reply = browser.get("/")
    assert (reply.status_code, "数据库繁忙" in reply.text) == (503, True)


def test_mail_is_in_its_readers_language(ada, client):
    ada.user.email = "ada@example.com"
    ada.user.save()
    client.post("/accounts/reset/", {"email": ada.user.email})
    Preference.objects.create(user=ada.user, language="zh-hans")
    client.post("/accounts/reset/", {"email": ada.user.email})
    assert [(bool(HAN.search(sent.subject)), bool(HAN.search(sent.body))) for sent in mail.outbox] == [
        (False, False),
        (True, True),
    ]


def test_numbers_are_written_as_in_english():
    template = Template("{% load humanize %}{{ id }} {{ share }} {{ id|intcomma }} {{ share|floatformat:1 }}")
    with translation.override("zh-hans"):
        assert template.render(Context({"id": 1234567, "share": 0.25})) == "1234567 0.25 1,234,567 0.3"


def test_a_job_speaks_the_language_of_whoever_asked_for_it(ada):
    bo = ada.colleague("bo", "manager")
    assert speaking_chinese(ada).add({"text": 1})["error"].startswith("未导入任何内容。")
    unasked = create_job(Project.objects.get(), None, CleanupJob())
    assert Attempt(unasked).language == "zh-hans"
    assert bo.add({"text": 1})["error"].startswith("Nothing was imported.")
    assert Attempt(unasked).language == "en"


def test_an_erasure_removes_what_a_chinese_error_quotes(ada):
    speaking_chinese(ada).add({"id": "d", "text": "Lima fell."})
    assert "Quito" in ada.run(ada.upload({"text": 1}, name="Quito.jsonl"))["error"]
    assert ada.delete(f"{ada.base}/documents/d/").status_code == 200
    assert Job.objects.get(state="failed").error == "未导入任何内容"


def test_what_programs_read_is_the_same_in_every_language(ada):
    ada.add(marked("The [Harbour Safety Office|ORG] (HSO) opened in [Lima|LOC].", id="d"))

    def read():
        kinds = "jsonl", "conll", "csv", "bioc"
        exports = [ada.run(ada.post(f"{ada.base}/exports/", {"format": kind})) for kind in kinds]
        sheet = b"".join(ada.get(f"{ada.base}/snapshots/{snapshot}/sheet/").streaming_content)
        return [(ada.file(job), job["report"]) for job in exports], sheet

    snapshot = ada.run(ada.post(f"{ada.base}/snapshots/", {"name": "v1"}))["report"]["snapshot"]
    in_english = read()
    speaking_chinese(ada)
    assert read() == in_english


@pytest.mark.slow
def test_the_schema_is_the_same_in_every_language(ada):
    assert ada.get("/api/v1/schema/", headers=CHINESE).json() == ada.get("/api/v1/schema/").json()
