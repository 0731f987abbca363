"""The review page in Chromium: its weight, and the time from Enter to the next passage, with arcs and in a book."""

import shutil
from dataclasses import replace
from itertools import accumulate, combinations, islice, takewhile
from pathlib import Path
from typing import Any

import click
from playwright.sync_api import Page, sync_playwright

from benchmarks.clients import byname
from benchmarks.data import as_jsonl, milliseconds, report, sentences, shared_folder
from models_ml.records import Record, Relation, Span

PRESSES, PAUSE = 200, 300  # milliseconds between presses, far fewer than anyone needs to read
ARCS = 10
# A task that is queued in an animation frame runs once that frame has been painted.
_WATCH = """
window.times = [];
const painted = (since) => requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - since)));
const shown = () => document.getElementById("passage")?.dataset.id;
let waiting = [undefined, 0];
addEventListener("keydown", (event) => (waiting = [shown(), event.timeStamp]), true);
new MutationObserver(() => {
  if (!waiting || shown() === waiting[0]) return;
  painted(waiting[1]);
  waiting = null;
}).observe(document, { subtree: true, attributes: true });
"""
_WEIGHT = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"


def _opened(page: Page, address: str) -> float:
    """Seconds from the start of navigation until a passage is painted."""
    page.goto(address)
    page.wait_for_load_state("networkidle")
    return float(page.evaluate("times.shift()")) / 1000


def _enter(page: Page, presses: int) -> dict[str, float]:
    """The processor time of the page's own thread says more than the clock does on a busy machine."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    for _ in range(presses):
        page.keyboard.press("Enter")
        page.wait_for_timeout(PAUSE)
    times = [one / 1000 for one in page.evaluate("times")]
    assert len(times) == presses
    metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
    return {
        "enter_median_ms": milliseconds(times),
        "enter_p95_ms": milliseconds(times, 0.95),
        "processor_ms_a_passage": round(1000 * metrics["TaskDuration"] / presses, 1),
    }


def _book(records: list[Record]) -> Record:
    """100,000 words, with the spans that they have."""
    count = sum(1 for _ in takewhile((100_000).__gt__, accumulate(len(one.text.split()) for one in records))) + 1
    starts = list(accumulate((len(one.text) + 1 for one in records[:count]), initial=0))
    spans = [
        Span(span.start + start, span.end + start, span.label)
        for one, start in zip(records[:count], starts, strict=False)
        for span in one.spans or []
    ]
    return Record("\n".join(one.text for one in records[:count]), spans=spans)


def _with_arcs(records: list[Record]) -> list[Record]:
    """The sentences that have five spans or more, each with ten relations among those."""
    related = []
    for record in (record for record in records if len(record.spans or []) >= 5):
        pairs = islice(combinations(record.spans or [], 2), ARCS)
        relations = [Relation(head.range, tail.range, "near") for head, tail in pairs]
        related.append(replace(record, relations=relations, sentences=[(0, len(record.text))]))
    return related


@click.command(help=__doc__)
@shared_folder
def main(shared: Path) -> None:
    records = sentences(shared)
    with byname() as client, sync_playwright() as playwright:
        # Or a machine with no GPU would emulate one, which no user's browser does.
        path = shutil.which("chromium") or shutil.which("chromium-headless-shell")
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        server = client.server

        def cold_page(content: list[Record], locale: str = "en-US") -> tuple[Page, Any]:
            pk = server.project(as_jsonl(content), [], "suggested")
            page = browser.new_page(base_url=server.url, bypass_csp=True, locale=locale)
            page.context.add_cookies(server.colleague(pk, f"person{pk}").cookies)
            page.add_init_script(_WATCH)
            return page, pk

        page, pk = cold_page(records[:14_000])
        _opened(page, f"/projects/{pk}/review/")
        report(page="review", cold_kb=page.evaluate(_WEIGHT) / 1000, **_enter(page, PRESSES))
        page, pk = cold_page(records[:100], "zh-CN")
        _opened(page, f"/projects/{pk}/review/")
        report(page="review", language="zh-hans", cold_kb=page.evaluate(_WEIGHT) / 1000)
        page, pk = cold_page(_with_arcs(records)[:1_000])
        _opened(page, f"/projects/{pk}/review/")
        assert page.locator("#passage .arc").count() == ARCS
        report(page="review", arcs=ARCS, cold_kb=page.evaluate(_WEIGHT) / 1000, **_enter(page, PRESSES))
        page, pk = cold_page([book := _book(records)])
        address = f"/documents/{client.next(pk)['document_id']}/"
        opened = [_opened(page, f"{address}?at={len(book.text) * fifth // 5}") for fifth in range(5)]
        size = {"words": len(book.text.split()), "spans": len(book.spans or [])}
        report(page="document", **size, slowest_open_ms=milliseconds(opened, 1), **_enter(page, PRESSES // 2))


if __name__ == "__main__":
    main()
