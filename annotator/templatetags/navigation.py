"""A project's tabs, grouped by what people come to do. `base.html` draws them with `{% project_tabs %}`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from django import template
from django.urls import reverse
from django.utils.translation import gettext_lazy, pgettext_lazy

from annotator.models import Project
from annotator.models.projects import ANNOTATOR, MANAGER, REVIEWER

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

register = template.Library()


class Page(NamedTuple):
    route: str  # the name of its address
    title: "StrOrPromise"
    need: str = ANNOTATOR  # the role that its view asks for
    below: tuple[str, ...] = ()  # the routes that are reached from it, and have no tab of their own
    is_of_use: Callable[[Project], bool] = lambda project: True


class Section(NamedTuple):
    title: "StrOrPromise"
    pages: tuple[Page, ...]


_SCHEME = ("scheme", "new-relation", "new-attribute", "declared-relation", "declared-attribute")
_GUIDELINES = ("guideline", "example", "example-results", "practice", "practice-report")
SECTIONS = (
    Section(gettext_lazy("Home"), (Page("project", gettext_lazy("Home")),)),
    Section(
        gettext_lazy("Review"),
        (
            Page("review", gettext_lazy("Passages")),
            Page(
                "review-entities",
                gettext_lazy("By entity"),
                REVIEWER,
                is_of_use=lambda project: bool(project.active_model_id),
            ),
            Page("guidelines", gettext_lazy("Guidelines"), below=_GUIDELINES),
            Page("comments", gettext_lazy("Comments")),
        ),
    ),
    Section(
        gettext_lazy("Data"),
        (
            Page("documents", gettext_lazy("Documents"), below=("document",)),
            Page("search", gettext_lazy("Search")),
            Page("import", gettext_lazy("Import"), MANAGER),
            Page("export", gettext_lazy("Export"), MANAGER),
        ),
    ),
    Section(
        gettext_lazy("Entities"),
        (
            Page("entities", pgettext_lazy("of entities", "Register"), REVIEWER, below=("entity",)),
            Page("duplicates", gettext_lazy("Duplicates"), REVIEWER),
            Page("glossary", gettext_lazy("Glossary"), REVIEWER, below=("entry",)),
            Page("decisions", gettext_lazy("Decisions"), REVIEWER),
        ),
    ),
    Section(
        gettext_lazy("Suggestions"),
        (
            Page("suggesters", gettext_lazy("Suggesters"), REVIEWER, below=("new-suggester", "suggester-mistakes")),
            Page("models", gettext_lazy("Models"), REVIEWER),
        ),
    ),
    Section(
        gettext_lazy("Manage"),
        (
            Page("settings", gettext_lazy("Settings"), MANAGER, below=("webhooks", "webhook", *_SCHEME)),
            Page("team", gettext_lazy("Team"), REVIEWER),
            Page("activity", gettext_lazy("Activity"), MANAGER),
        ),
    ),
)


class Tab(NamedTuple):
    title: "StrOrPromise"
    address: str
    current: str  # its `aria-current`, if any


@register.inclusion_tag("annotator/_tabs.html", takes_context=True)
def project_tabs(context: template.RequestContext, project: Project) -> dict[str, Any]:
    """The sections that have a page for this member, and the pages of the one that they are in."""
    here = context.request.resolver_match.url_name if context.request.resolver_match else None
    sections, pages, title = [], [], None
    for section in SECTIONS:
        allowed = [page for page in section.pages if project.allows(page.need)]
        tabs = [_tab(page, project, here) for page in allowed if page.route == here or page.is_of_use(project)]
        if len(tabs) == 1:  # a page that is alone goes by its own name
            sections += tabs
        elif tabs:
            is_current = any(tab.current for tab in tabs)
            sections.append(Tab(section.title, tabs[0].address, "true" if is_current else ""))
            if is_current:
                pages, title = tabs, section.title
    return {"sections": sections, "pages": pages, "title": title}


def _tab(page: Page, project: Project, here: str | None) -> Tab:
    current = "page" if here == page.route else "true" if here in page.below else ""
    return Tab(page.title, reverse(page.route, args=[project.pk]), current)
