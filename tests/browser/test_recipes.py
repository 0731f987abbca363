"""Every step of docs/recipes.md, and the picture in docs/relations.md."""

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import watched_page
from tests.browser.following import Reader, take_picture
from tests.browser.structure import Relating, record

pytestmark = pytest.mark.slow


def make_project(reader, name, labels, goal=None):
    reader.page.goto("/")
    reader.fill("Name", name)
    reader.fill("Labels", labels)
    if goal:
        reader.tick(goal)
    reader.push("Make the project")


def import_files(reader, *names):
    reader.tab("Data", "Import")
    reader.upload(reader.field("Files"), *names)
    reader.push("Import")
    expect(reader.page.locator(".job")).to_contain_text("Added 3 documents", timeout=60_000)


def add_suggester(reader, name):
    reader.fill("Name", name)
    reader.push("Add")
    expect(reader.page.locator("#added")).to_contain_text(name, timeout=60_000)
    expect(reader.page.locator(".job")).to_have_count(0, timeout=60_000)


def test_contracts(page, server):
    reader = Reader(page, "recipes.md", "Contracts")
    make_project(reader, "Contracts", "Party, Amount, Date", "A finished corpus: one whole document after another")
    reader.tab("Manage", "Settings")
    reader.tick("Generic terms are entities")
    reader.push("Save settings")
    import_files(reader, "loan.txt", "lease.txt", "supply.txt")

    reader.tab("Suggestions", "Suggesters")
    reader.push("Patterns")
    for number, line in enumerate(reader.blocks("text")[0].splitlines(), 1):
        if number > 1:
            reader.push("Another pattern")
        label, pattern = line.split(maxsplit=1)
        page.get_by_label(f"Label {number}").fill(label)
        page.get_by_label(f"Pattern {number}").fill(pattern)
    expect(page.locator("#trial")).to_contain_text("3 March 2025")
    add_suggester(reader, "Figures")

    reader.tab("Review")
    assert [label for *_, label in reader.open_passage()["spans"]] == ["Date", "?", "?", "?", "?"]
    parties = "Harbour Bank plc|HARBOUR BANK PLC|Delta Freight Holdings, Inc.|Delta Freight Holdings|"
    parties += "Quayside Estates Ltd|Kestrel Marine Works GmbH|Lender|Borrower|Landlord|Tenant|Supplier|Buyer"
    answers = {
        "Party": parties.split("|"),
        "Amount": ["USD 2,500,000", "EUR 48,000", "EUR 9,200,000"],
        "Date": ["3 March 2025", "3 March 2030", "1 July 2025", "30 June 2035", "15 January 2027"],
    }
    reader.label_the_rest(answers)

    reader.tab("Entities")
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Entities as {reader.bold('XLSX')}").click()
    with download.value.path().open("rb") as file:
        header, *rows = openpyxl.load_workbook(file).active.values
    entities = {row[1]: dict(zip(header, row, strict=True)) for row in rows}
    parties = {name.lower(): row for name, row in entities.items() if row["label"] == "Party"}
    assert len(parties) == 4
    bank = parties["harbour bank plc"]
    assert (bank["documents"], set(bank["generic_terms"].split("|"))) == (2, {"Lender", "Buyer"})
    reader.finish()


def test_biomedical_abstracts(page, server):
    reader = Reader(page, "recipes.md", "Biomedical abstracts")
    make_project(reader, "Side effects", "Chemical, Disease")
    import_files(reader, "abstracts.csv")

    reader.tab("Suggestions", "Models")
    reader.upload(page.get_by_label("Graph files"), "ontology.obo")
    reader.push("Attach")
    expect(page.get_by_role("button", name="Detach")).to_be_visible(timeout=120_000)

    reader.tab("Suggestions", "Suggesters")
    late = []  # the first search is typed before the page's scripts have come
    page.route("**/htmx*.js", lambda route: late.append(route), times=1)
    reader.push("Branches of the graph")
    for label in "Chemical", "Disease":
        page.get_by_role("searchbox").fill(reader.quote(f"`{label.lower()}`").strip("`"))
        while late:
            late.pop().continue_()
        page.get_by_label(f"Label for {label.lower()}").fill(label)
    add_suggester(reader, "Ontology")

    reader.tab("Manage", "Settings")
    reader.push("Set them up")
    reader.push("Add a relation type")
    reader.fill("Name", "causes")
    reader.tick("Two entities, for a document as a whole")
    for legend, label in ("Labels at its head", "Chemical"), ("Labels at its tail", "Disease"):
        page.get_by_role("group", name=reader.bold(legend)).get_by_label(label).check()
    reader.push("Add")

    reader.tab("Data", "Documents")
    reader.push("Kidney injury after veltrazine")
    reader.shows("We gave [veltrazine|Chemical] to 40 adults with [hypertension|Disease].")
    reader.go_on()
    reader.shows("Six of them developed [acute kidney injury|Disease] ([AKI|Disease]).")
    reader.go_on()
    reader.shows("[AKI|Disease] resolved within a month in every case.")
    reader.press("Enter")
    entities = page.locator("#whole-entities")
    expect(entities.locator("li")).to_have_count(3)
    for name in "veltrazine", "acute kidney injury":
        entities.get_by_role("button", name=reader.bold(name)).click()
    reader.push("Accept relations", key="A")
    expect(page.locator("#whole-state")).to_have_text("Saved")
    reader.picture("images/abstract.png", "#whole")

    reader.tab("Data", "Export")
    reader.choose("Format", "PubTator")
    reader.push("Export")
    lines = reader.download("side-effects.pubtator").path().read_text().strip().splitlines()
    assert [line.split() for line in lines[-3:]] == [line.split() for line in reader.blocks("text")[0].splitlines()]
    reader.finish()


@pytest.fixture
def own_page(browser, server):
    """Somebody else's, since the choice of a language stays with the account."""
    with watched_page(browser, server) as page:
        page.context.add_cookies(server.colleague(server.project(), "lin").cookies)
        yield page


def test_chinese_filings(own_page):
    page, reader = own_page, Reader(own_page, "recipes.md", "Chinese filings")
    page.goto("/")
    for words in "中文", "简体中文（由模型翻译）":
        page.get_by_role("button", name=reader.bold(words), exact=True).click()
    reader.fill("名称", "公告")
    reader.fill("标签", "公司，人物，金额")
    reader.tick("得到完整语料：逐篇标完文档")
    reader.push("创建项目")

    reader.tab("数据", "导入")
    reader.upload(reader.field("文件"), "filings.csv")
    reader.push("导入")
    expect(page.locator(".job")).to_have_attribute("data-state", "done", timeout=60_000)

    reader.tab("建议", "建议源")
    reader.push("正则模式")
    label, pattern = reader.blocks("text")[0].split()
    page.locator("[name=pattern_label]").fill(label)
    page.locator("[name=pattern]").fill(pattern)
    reader.fill("名称", "金额规则")
    reader.push("添加")
    expect(page.locator("#added")).to_contain_text("金额规则", timeout=60_000)

    reader.tab("标注")
    second_company, _ = reader.place_of("澜桥物流有限公司")
    reader.press("1")
    reader.click(second_company)
    reader.press("1")
    reader.shows(
        "[远帆科技股份有限公司|公司]（以下简称“[远帆科技|公司]”）拟以[3.2亿元|金额]"
        "收购[澜桥物流有限公司|公司]（以下简称“[澜桥物流|公司]”）。"
    )
    reader.picture("images/chinese.png", "#sheet")
    reader.go_on()
    reader.drag(*reader.place_of("林知远"))
    reader.press("2")
    reader.shows("董事长[林知远|人物]表示，交易将于年内完成。")
    companies = "远帆科技 澜桥物流 青屿新能源股份有限公司 青屿能源 禾川银行 遠帆科技股份有限公司 松嶺重工有限公司"
    reader.label_the_rest({"公司": companies.split(), "人物": ["林知远", "周望舒"], "金额": ["5000万元", "８００萬元"]})

    reader.tab("数据", "搜索")
    page.get_by_role("searchbox").fill(reader.quote("远帆科技"))
    page.keyboard.press("Enter")
    reader.sees("遠帆科技")

    reader.tab("数据", "导出")
    reader.choose("格式", "CoNLL（NERN 标记）")
    reader.push("导出")
    with page.expect_download() as download:
        page.locator(".job").get_by_role("link", name=".nern").click()
    assert " ".join(reader.blocks("text")[1].split()) in " ".join(download.value.path().read_text().split())
    reader.finish()


def test_the_picture_of_relations(page, server):
    sentence = record(
        "[Ada Quill|PER], who chairs [Tide Board|ORG] in [Arica|LOC], told [Bo Lund|PER] of [Nordkai|ORG] that the "
        "[Bank of [Chile|LOC]|ORG] had bought [Arica Docks|ORG] from [Dee Okafor|PER] last spring.",
        ("Ada Quill", "works_for", "Tide Board"),
        ("Tide Board", "based_in", "Arica"),
        ("Ada Quill", "knows", "Bo Lund"),
        ("Bo Lund", "works_for", "Nordkai"),
        ("Bank of Chile", "owns", "Arica Docks"),
        Nordkai={"status": "private"},
    )
    review = Relating(page, server, sentence, treat_as="accepted")
    review.go(f"{review.address}?passage={review.ids[0]}")
    expect(page.locator("#passage .arc")).to_have_count(5)
    assert review.chips() == {"Nordkai": ["private"]}
    review.press("Escape")
    take_picture(page, "relations.png", "#passage", top=page.locator("#text").bounding_box()["y"])
