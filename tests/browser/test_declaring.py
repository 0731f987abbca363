import pytest
from playwright.sync_api import expect


@pytest.mark.slow
def test_a_relation_type_and_an_attribute_are_declared_among_300_labels(page, server):
    pk = server.project(labels=["Person", "Company", *(f"Kind {number}" for number in range(298))])
    page.goto(f"/projects/{pk}/settings/")
    page.get_by_role("link", name="Set them up").click()
    page.get_by_role("link", name="Add a relation type").click()
    page.get_by_label("Name").fill("works for")
    for end, query in ("head", "pers"), ("tail", "COMP"):
        group = page.get_by_role("group", name=f"Labels at its {end}")
        group.get_by_role("searchbox").fill(query)
        group.get_by_role("searchbox").press("Enter")
        expect(group.get_by_role("checkbox")).to_have_count(1)
        group.get_by_role("checkbox").check()
    page.get_by_label("Key").fill("1")
    page.get_by_label("Key").press("Enter")
    expect(page.get_by_role("alert").filter(visible=True)).to_contain_text("The key 1 belongs to Person.")
    page.get_by_label("Key").fill("W")
    page.get_by_role("button", name="Add").dblclick()
    expect(page.locator("#relation-types tbody tr")).to_have_text(["works for w Person → Company spans –"])

    page.get_by_role("link", name="Add an attribute").click()
    page.get_by_label("Name").fill("listed")
    expect(page.get_by_label("On by default")).to_be_hidden()
    page.get_by_label("A flag").check()
    page.get_by_label("On by default").check()
    page.get_by_role("button", name="Add").click()
    expect(page.locator("#attributes tbody tr")).to_contain_text("a flag by default on")
