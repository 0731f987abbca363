"""Formats with a syntax of their own, which keep the text apart from its spans and relations."""

from collections.abc import Iterator

from models_ml.errors import Problem
from models_ml.formats.registry import Reader, Writer
from models_ml.formats.source import Source
from models_ml.formats.standoff import (
    bioc_json,
    bioc_writing,
    bioc_xml,
    brat,
    pubtator,
    pubtator_writing,
    webanno,
    webanno_writing,
)
from models_ml.wording import gettext as _
from models_ml.wording import gettext_noop


def _half_of_brat(source: Source) -> Iterator[Problem]:
    yield source.problem(None, _("brat needs each .ann file together with the .txt file of the same name"))


READERS = {
    "brat": Reader("brat", _half_of_brat),
    "pubtator": Reader("PubTator", pubtator.read),
    "webanno": Reader(gettext_noop("WebAnno TSV 3 (INCEpTION)"), webanno.read),
    "bioc": Reader(gettext_noop("BioC XML"), bioc_xml.read),
    "bioc-json": Reader(gettext_noop("BioC JSON"), bioc_json.read),
}
WRITERS = {
    "brat": Writer("brat", brat.write, "zip", "application/zip"),
    "pubtator": Writer("PubTator", pubtator_writing.write, "pubtator"),
    "webanno": Writer(gettext_noop("WebAnno TSV 3 (INCEpTION)"), webanno_writing.write, "zip", "application/zip"),
    "bioc": Writer(gettext_noop("BioC XML"), bioc_writing.write_xml, "xml", "application/xml"),
    "bioc-json": Writer(gettext_noop("BioC JSON"), bioc_writing.write_json, "json", "application/json"),
}
_ENOUGH = 20_000  # characters to tell BioC by


def recognise(source: Source) -> str | None:
    start = "".join(line[:_ENOUGH] for line in source.head)[:_ENOUGH]
    if webanno.resembles(source.head):
        return "webanno"
    if bioc_xml.resembles(start):
        return "bioc"
    if bioc_json.resembles(start):
        return "bioc-json"
    return "pubtator" if pubtator.resembles(source.head) else "brat" if brat.resembles(source.head) else None
