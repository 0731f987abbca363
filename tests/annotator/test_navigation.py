import re

import pytest
from django.urls import reverse

from annotator.models import Membership
from annotator.templatetags.navigation import SECTIONS

PAGES = [page for section in SECTIONS for page in section.pages]


def tabs(reply, kind):
    row = re.search(f'<nav class="{kind}".*?</nav>', reply.content.decode(), re.DOTALL)
    return re.findall(r'<a href="([^"]+)"(?: aria-current="(\w+)")?>([^<]+)', row[0] if row else "")


@pytest.mark.parametrize(
    ("role", "sections"),
    [
        ("annotator", "Home Review Data"),
        ("reviewer", "Home Review Data Entities Suggestions Team"),
        ("manager", "Home Review Data Entities Suggestions Manage"),
    ],
)
def test_the_tabs_lead_to_every_page_that_a_role_may_open_and_to_no_other(page, ada, role, sections):
    Membership.objects.update(role=role)
    offered, opened = set(), set()
    for address in (reverse(known.route, args=[ada.project]) for known in PAGES):
        if (reply := page.get(address)).status_code == 200:
            shown = tabs(reply, "sections") + tabs(reply, "pages")
            assert [title for _, _, title in tabs(reply, "sections")] == sections.split()
            assert [link for link, current, _ in shown if current == "page"] == [address]
            offered.update(link for link, _, _ in shown)
            opened.add(address)
    assert offered == opened


def test_a_page_with_no_tab_marks_the_one_that_leads_to_it(page, ada):
    reply = page.get(f"/projects/{ada.project}/webhooks/")
    shown = tabs(reply, "sections") + tabs(reply, "pages")
    assert [title for _, current, title in shown if current] == ["Manage", "Settings"]
