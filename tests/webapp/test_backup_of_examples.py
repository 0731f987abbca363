import pytest

from tests.samples import jsonl, marked
from tests.servers import Server


@pytest.mark.slow
def test_guidelines_examples_and_a_practice_under_way_survive_a_backup_and_a_restore(tmp_path):
    old_folder, new_folder, backup = tmp_path / "old", tmp_path / "new", tmp_path / "backup.zip"
    for folder in (old_folder, new_folder):
        folder.mkdir()
    with Server.with_user(old_folder) as old, Server(new_folder) as new:
        old.spawn("worker", "--queues", "short")
        pk = old.start("web").project(jsonl(marked("[Lima|LOC] rose."), marked("[Oslo|LOC] fell.")))
        base = f"projects/{pk}/"
        old.api("PUT", f"{base}guidelines/labels/{old.api('GET', f'{base}labels/')[0]['id']}/", {"text": "*港口*"})
        for document in old.api("GET", f"{base}documents/")["results"]:
            (passage,) = old.api("GET", f"documents/{document['document_id']}/passages/")
            old.api("POST", f"passages/{passage['id']}/examples/", {"note": "A town."})
        old.api("POST", f"{base}practices/", {"username": "ada"})

        def answer(server, spans):
            question = server.api("GET", f"{base}practice/")["question"]["id"]
            return server.api("POST", f"{base}practice/attempts/", {"question": question, "spans": spans})["right"]

        assert answer(old, []) is False
        assert (old.run("backup", backup).returncode, new.run("restore", backup).returncode) == (0, 0)
        new.token = old.token
        new.start("web")
        for tail in ("guidelines/", "examples/", "practices/", "practice/"):
            assert new.api("GET", base + tail) == old.api("GET", base + tail)
        assert answer(new, [{"start": 0, "end": 4, "label": "LOC"}])
        (practice,) = new.api("GET", f"{base}practices/")["results"]
        assert (practice["state"], practice["right"], practice["answered"]) == ("done", 1, 2)
        assert [example["note"] for example in new.api("GET", f"{base}examples/")] == ["A town."] * 2
