"""Every step of docs/first-project.md, on a new installation."""

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect

from models_ml.wheels.sources import REQUIREMENTS
from tests.browser.conftest import watched_page
from tests.browser.following import CHECKOUT, TAKING_PICTURES, Reader
from tests.lending import lend
from tests.servers import PASSWORD, Server
from tests.services import eventually

# Model-labelled, like the texts themselves.
ANSWERS = {
    "Organisation": "Harbour Safety Office, HSO, Delta Freight Holdings, DFH, Coastal Pilots Guild, CPG, "
    "Meridian Savings Bank, MSB, Pacific Ports Authority, PPA, Northern Star Ferries, NSF, Marine Rescue Corps, MRC, "
    "Baltic Grain Exchange, BGE, Kestrel Marine Works, KMW, Ocean Weather Bureau, OWB, Road Carriers League, RCL, "
    "Gulf Terminal Company, GTC, Southern Nautical College, SNC, Aster Rig Design, ARD, Island Lights Trust, ILT",
    "Person": "Ada Quill, Tomas Okereke, Ingrid Solvang, Grace Wanjohi, Rosa Quillama, Mikael Rantanen, "
    "Lucia Ferreiro, Janis Ozolins, Priya Raman, Sipho Dlamini, Helen Marsh, Diego Montalva, Kwame Boateng, "
    "Owen Tregear, Claire Dumont, Niamh Costello",
    "Place": "Antwerp, Arica, Bergen, Busan, Cadiz, Callao, Durban, Galway, Gdansk, Guayaquil, Hamburg, Hobart, "
    "Iquique, Klaipeda, Kochi, Madrid, Maputo, Mombasa, Nantes, Oslo, Riga, Rotterdam, Stavanger, Stockholm, Tema, "
    "Turku, Valparaiso, Vigo",
}
ANSWERS = {label: names.split(", ") for label, names in ANSWERS.items()}


@pytest.mark.slow
def test_from_a_new_installation_to_a_packaged_model(browser, tmp_path):
    encoder = {"BYNAME_ENCODER": ""} if TAKING_PICTURES else {"HF_HUB_OFFLINE": "1"}
    with Server(tmp_path, **encoder) as server, watched_page(browser, server.start("serve", "--demo")) as page:
        reader = Reader(page, "first-project.md")
        make_an_account(reader, server)
        make_the_project(reader)
        import_the_news(reader)
        add_the_list(reader)
        label_the_first_passage(reader)
        label_until_a_model_helps(reader)
        look_up_an_entity(reader)
        export(reader)
        wheel = package(reader, tmp_path / "Downloads")
    tag_with(wheel, reader, tmp_path)
    reader.finish()


def make_an_account(reader, server):
    reader.quote("Make the first administrator at")
    reader.page.goto(eventually(lambda: re.search(r"Make the first administrator at (\S+)", server.log))[1])
    reader.page.get_by_label("Username").fill("ada")
    for box in reader.page.locator("[type=password]").all():
        box.fill(PASSWORD)
    reader.push("Make my account")


def make_the_project(reader):
    reader.fill("Name", "Port news")
    reader.fill("Labels", "Organisation, Person, Place")
    expect(reader.field("A model: the most useful passages first")).to_be_checked()
    reader.push("Make the project")
    reader.sees(reader.bold("First steps"))
    reader.picture("images/first-steps.png", "#first-steps")


def import_the_news(reader):
    reader.tab("Data", "Import")
    reader.upload(reader.field("Files"), "news.csv")
    expect(reader.page.locator("#preview")).to_contain_text("Harbour Safety Office")
    reader.push("Import")
    reader.sees("Added 20 documents in 80 passages. The rules found 15 pairs.")


def add_the_list(reader):
    reader.tab("Suggestions", "Suggesters")
    reader.upload(reader.field("List of terms"), "ports.csv")
    reader.fill("Name", "Ports")
    reader.push("Add")
    expect(reader.page.locator("#added")).to_contain_text("26 terms", timeout=60_000)


def label_the_first_passage(reader):
    reader.tab("Review")
    reader.shows("The [Harbour Safety Office|?] ([HSO|?]) has closed two berths in [Arica|Place].")
    reader.press("1")
    reader.shows(
        "The [Harbour Safety Office|Organisation] ([HSO|Organisation]) has closed two berths in [Arica|Place]."
    )
    reader.picture("images/first-passage.png", "#sheet")
    reader.go_on()


def label_until_a_model_helps(reader):
    page = reader.page
    for _ in range(24):
        reader.correct(ANSWERS)
        reader.go_on()
    expect(page.locator("#pending")).to_have_text(reader.quote("All saved"))
    reader.tab("Home")
    wait_for_trainings(page)
    reader.sees("Model 1")
    reader.tab("Review")
    expect(page.locator("#standing")).to_contain_text("The model")
    reader.picture("review.png", "#sheet")
    reader.label_the_rest(ANSWERS)
    reader.tab("Home")
    reader.push("Train", seconds=600)  # the button is hidden while a training runs
    expect(page.locator("#model")).to_contain_text("on 72 passages", timeout=600_000)
    wait_for_trainings(page)
    reader.picture("images/home.png", "#model")


def wait_for_trainings(page):
    expect(page.locator("#model")).to_be_visible()
    expect(page.locator(".job[data-state=queued], .job[data-state=running]")).to_have_count(0, timeout=600_000)


def look_up_an_entity(reader):
    reader.tab("Entities")
    reader.push("Harbour Safety Office")
    expect(reader.page.locator("main")).to_contain_text("HSO")
    reader.picture("images/entity.png", ".card:has(h2:text-is('Mentions'))")


def export(reader):
    reader.tab("Data", "Export")
    reader.push("Export")
    lines = reader.download("port-news.jsonl").path().read_text().splitlines()
    first = json.loads(lines[0])
    assert len(lines) == 20
    (shown,) = reader.blocks("json")
    assert json.loads(shown) == first["spans"][1]


def package(reader, downloads):
    reader.tab("Suggestions", "Models")
    (sentence,) = (CHECKOUT / "docs/examples/news/tomorrow.txt").read_text().splitlines()
    reader.sees(reader.bold("Try a model"))
    reader.page.get_by_label("Text to tag").fill(reader.quote(sentence))
    reader.push("Tag")
    reader.sees("ACC stands for Arctic Cargo Council")
    reader.picture("images/models.png", "#pasted-pairs")
    reader.push("Package")
    download = reader.download(".whl")
    download.save_as(downloads / download.suggested_filename)
    return downloads / download.suggested_filename


def tag_with(wheel, reader, folder):
    """The manual's own commands. Unless pictures are being taken, the wheel's libraries are lent and not fetched."""
    (folder / "docs").symlink_to(CHECKOUT / "docs")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(command):
        done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    make, install, tag = reader.blocks("sh")[-1].splitlines()
    run(make)
    if not TAKING_PICTURES:
        lend(REQUIREMENTS.values(), Path(sysconfig.get_path("purelib", "venv", {"base": folder / "tagger"})))
        environment["PIP_NO_INDEX"] = "1"
    run(install.replace("~/Downloads", shlex.quote(str(wheel.parent))))
    record = json.loads(run(tag))
    found = {record["text"][span["start"] : span["end"]]: span for span in record["spans"]}
    assert (found["Bergen"]["label"], found["ACC"]["full_name"]) == ("Place", "Arctic Cargo Council")
