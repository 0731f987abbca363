"""Generated requests, good and bad, against every route of a real server."""

import subprocess
import sys
from pathlib import Path

from tests.samples import corpus, jsonl
from tests.servers import Server

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# The first row of each table exists, so most requests get past a 404. What would remove those rows is aimed elsewhere.
SETTINGS = """
[parameters]
"path.id" = 1
"path.label_id" = 1
"path.entry_id" = 1
"path.snapshot_id" = 1
"path.key" = "d0-0"

[[operations]]
include-method = "DELETE"
parameters = { "path.id" = 2, "path.label_id" = 3 }
"""


def test_schemathesis_finds_no_server_error_and_no_reply_that_breaks_the_schema(tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SETTINGS)
    with Server(tmp_path) as server:
        server.add_user()
        server.start("web").spawn("worker", "--queues", "short")
        pk = server.project(jsonl(*corpus(4), {"text": "The Grain Board (GB) met. It rose."}))
        server.project(jsonl(*corpus(2)))
        server.finished(server.api("POST", f"projects/{pk}/snapshots/", {"name": "v1"}))
        (tmp_path / "schema.json").write_bytes(server.fetch("/api/v1/schema/"))
        command = [Path(sys.executable).with_name("schemathesis"), "run", "schema.json", "--url", server.url]
        command += ["--header", f"Authorization: Token {server.token}", "--checks", CHECKS, "--seed", "0"]
        command += [
            "--phases",
            "fuzzing",
            "--max-examples",
            "4",
            "--suppress-health-check",
            "all",
        ]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + server.log
    assert "Tested: 7" in result.stdout
