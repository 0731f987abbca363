"""Going from page to page by the tabs."""


def open_tab(page, section, name=None):
    page.locator("nav.sections").get_by_role("link", name=section, exact=True).click()
    if name:
        page.get_by_role("navigation", name=section, exact=True).get_by_role("link", name=name, exact=True).click()
