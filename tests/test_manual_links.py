"""Every link within the manual leads somewhere, and every page and picture is led to."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

CHECKOUT = Path(__file__).parents[1]
README = CHECKOUT / "README.md"
PAGES = [README, *sorted((CHECKOUT / "docs").rglob("*.md"))]


@cache
def tokens_of(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    headings = [tokens[place + 1].content for place, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def targets_of(page):
    """The file and the anchor of each relative link and image."""
    for token in tokens_of(page):
        for child in token.children or ():
            if address := child.attrGet("href") or child.attrGet("src"):
                parts = urlsplit(address)
                if not parts.scheme:
                    file = (page.parent / unquote(parts.path)).resolve() if parts.path else page
                    yield file, unquote(parts.fragment)


def test_every_link_anchor_and_image_resolves():
    broken = [
        f"{page.name} -> {file.name}#{anchor}"
        for page in PAGES
        for file, anchor in targets_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_readme_lists_every_page():
    listed = {file for file, _ in targets_of(README)}
    assert set((CHECKOUT / "docs").glob("*.md")) - listed == set()


def test_every_picture_is_shown():
    shown = {file for page in PAGES for file, _ in targets_of(page)}
    assert set((CHECKOUT / "docs").rglob("*.png")) - shown == set()
