"""The Team page, invitations and forms that make something, with two people in two browsers."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.tabs import open_tab
from tests.samples import jsonl
from tests.servers import PASSWORD

pytestmark = pytest.mark.slow


@pytest.fixture
def other(browser, server):
    """A second person's browser, in which nobody is logged in."""
    with browser.new_context(base_url=server.url) as context:
        yield context.new_page()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def invite(page, pk, role):
    page.goto(f"/projects/{pk}/team/")
    page.get_by_label("Role", exact=True).select_option(role)
    press(page, "Invite by link")
    return page.locator("#link").inner_text()


def sign_up(page, name):
    page.get_by_label("Username").fill(name)
    for label in ("Password", "Password confirmation"):
        page.get_by_label(label, exact=True).fill(PASSWORD)
    press(page, "Join")


def test_add_changes_no_role_an_invitation_raises_one_and_a_removed_manager_stays_out(page, other, server):
    name = f"bo{(pk := server.project())}"
    other.context.add_cookies(server.colleague(pk, name, "reviewer").cookies)
    page.goto(f"/projects/{pk}/team/")
    page.get_by_label("Username").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".notice.error:visible")).to_contain_text("is already a member, as reviewer")
    expect(page.get_by_label(f"Role of {name}")).to_have_value("reviewer")

    other.goto(invite(page, pk, "manager"))
    press(other, "Become a manager")
    way_back = invite(other, pk, "manager")
    page.reload()
    expect(page.locator(".invitation")).to_contain_text(f"from {name}")
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator("#members form", has=page.get_by_label(f"Role of {name}")).get_by_text("Remove").click()
    expect(page.get_by_text(f"Removed {name}.")).to_be_visible()
    expect(page.locator(".invitation")).to_have_count(0)
    assert other.goto(way_back).status == 404


def test_an_expired_invitation_says_so_to_both_people(page, other, server):
    link = invite(page, pk := server.project(), "reviewer")
    age = f"Invitation.objects.filter(project={pk}).update(expires='2020-01-01T00:00Z')"
    subprocess.run([sys.executable, "-m", "django", "shell", "-c", age], env=server.environment, check=True)
    other.goto(link)
    expect(other.locator("h1")).to_have_text("This invitation has expired")
    page.reload()
    expect(page.locator(".invitation")).to_contain_text("Expired invitation as reviewer")
    press(page, "Clear")
    expect(page.locator(".invitation")).to_have_count(0)


def test_a_namesake_has_imported_work_only_once_a_manager_confirms_it(page, other, server):
    work = {"annotator": "Marit", "status": "accepted", "spans": [{"start": 0, "end": 4, "label": "LOC"}]}
    pk = server.project(jsonl({"text": "Lima fell.", "annotations": [work]}), name="Namesakes")
    other.goto(invite(page, pk, "annotator"))
    sign_up(other, "ADA")
    expect(other.locator(".errorlist")).to_contain_text("That username is taken")
    sign_up(other, "Marit")
    expect(other.get_by_text("ask a manager to confirm")).to_be_visible()
    other.goto(f"/projects/{pk}/search/?label=LOC")
    expect(other.locator("main mark")).to_have_count(0)

    page.goto("/")
    page.locator("section", has_text="Namesakes").get_by_role("link", name="1 name to confirm").click()
    expect(page.locator("#matches")).to_contain_text("on 1 passage may be")
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Same person")
    expect(page.get_by_text("now belongs to the member Marit")).to_be_visible()
    other.reload()
    expect(other.locator("main mark")).to_have_text("Lima")


def test_a_reload_a_double_click_and_back_make_nothing_twice(page, server):
    def twice(name):
        """The second click comes when the server has the first, but the page has not yet gone."""
        button = page.get_by_role("button", name=name)
        button.evaluate(
            "button => fetch('', {method: 'POST', body: new FormData(button.form, button), redirect: 'manual'})"
        )
        button.click()

    page.goto("/")
    page.get_by_label("Name").fill("Only one")
    twice("Make the project")
    expect(page.get_by_role("heading", name="First steps")).to_be_visible()
    page.reload()
    page.go_back()
    (pk,) = (project["id"] for project in server.api("GET", "projects/") if project["name"] == "Only one")

    for address, button, secret, route in (
        (f"/projects/{pk}/team/", "Invite by link", "#link", f"projects/{pk}/invitations/"),
        ("/accounts/tokens/", "Make a token", "#token", "tokens/"),
    ):
        before = len(server.api("GET", route))
        page.goto(address)
        twice(button)
        expect(page.locator(secret)).to_be_visible()
        page.reload()
        expect(page.locator(secret)).to_have_count(0)
        assert len(server.api("GET", route)) == before + 1


def test_assigning_documents_shows_in_the_activity(page, server):
    pk = server.project(jsonl({"id": "a", "text": "One."}, {"id": "b", "text": "Two."}))
    server.colleague(pk, name := f"bo{pk}")
    page.goto(f"/projects/{pk}/documents/")
    for label in ("Select One.", "Select Two.", name):
        page.get_by_label(label).check()
    press(page, "Assign the selected")
    open_tab(page, "Manage", "Activity")
    expect(page.locator("tbody tr").first).to_contain_text(f"Assigned 2 documents to {name}")
