import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models_ml.pairs.extract import find_pairs
from models_ml.pairs.mentions import mentions_of
from models_ml.text import tokenize


def found(text):
    return [(text[slice(*pair.full)], text[slice(*pair.abbreviation)]) for pair in find_pairs(text)]


@pytest.mark.parametrize(
    "text",
    [
        "We use a remote terminal unit (RTU) here.",
        "We use RTU (remote terminal unit) boxes.",
        "The remote terminal unit [RTU] failed.",
        "The remote terminal unit - RTU - failed.",
        "RTU - remote terminal unit",
        "The RTU, or remote terminal unit, failed.",
        "The remote terminal unit, or RTU, failed.",
        "RTU stands for remote terminal unit.",
        "RTU, short for remote terminal unit, is old.",
        "RTU is an acronym for remote terminal unit.",
        "The remote terminal unit, RTU for short, failed.",
    ],
)
def test_table_1(text):
    assert found(text) == [("remote terminal unit", "RTU")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Pathways in Technology Early College High School (P-TECH)",
            "Pathways in Technology Early College High School=P-TECH",
        ),
        ("the United States (U.S.)", "United States=U.S."),
        ("The rapid repair (RR) crew came.", "rapid repair=RR"),
        ("We planted oaks near Pylon7. Pylon7 (Pylo7) is tall.", "Pylon7=Pylo7"),
        ("The net tonnage index (NTI (revised)) rose.", "net tonnage index=NTI"),
        ("of tumour necrosis factor (TNF; n = 4) rose", "tumour necrosis factor=TNF"),
        ("The Grain Board（GB） met", "Grain Board=GB"),
        ("the Grain Board (“GB”) met", "Grain Board=GB"),
        ("two grain boards (GBs) met", "grain boards=GBs"),
        (
            "a river growth factor β (RGF-beta) and interferon gamma (IFN-γ)",
            "river growth factor β=RGF-beta; interferon gamma=IFN-γ",
        ),
        ("in growth factor 2 (GF-II) and the six-point scale (6PS)", "growth factor 2=GF-II; six-point scale=6PS"),
        ("with 2,4-dichlorobenzene (DCB) added", "2,4-dichlorobenzene=DCB"),
        ("a kinase (river stress kinase, RSK) binds", "river stress kinase=RSK"),
        ("by in situ hybridization (ISH)", "in situ hybridization=ISH"),
        (
            "a 27-kDa stress protein (SP27) and the maximum speed (Smax)",
            "27-kDa stress protein=SP27; maximum speed=Smax",
        ),
        ("the intracellular Mg(2+) level ([Mg(2+)](i)) fell", "intracellular Mg(2+) level=[Mg(2+)](i)"),
        ("the fourth component of complement (C4)", "fourth component of complement=C4"),
        ("in type 2 kidney disease (KD2) with iodine-131 (131I)", "type 2 kidney disease=KD2; iodine-131=131I"),
        ("gave 2 mg estriol (E3) to rats", "estriol=E3"),
        ("a low prolactin (Prl) level", "prolactin=Prl"),
        (
            "by pralidoxime-2-chloride (2PAM) or cis-dichloroplatinum (DCP)",
            "pralidoxime-2-chloride=2PAM; cis-dichloroplatinum=DCP",
        ),
        ("the gene CKM (creatine kinase, muscle)", "creatine kinase, muscle=CKM"),
        ("T helper type 2 (Th2) cells", "T helper type 2=Th2"),
        ("a binding constant (Kb) for 4-hydroxytamoxifen (4-OHT)", "binding constant=Kb; 4-hydroxytamoxifen=4-OHT"),
        ("in von Gierke disease (vGD) and de novo synthesis (DNS)", "von Gierke disease=vGD; de novo synthesis=DNS"),
        (
            "by 5 alpha-dihydrotestosterone (DHT) or (-)-nicotine (Nic)",
            "5 alpha-dihydrotestosterone=DHT; (-)-nicotine=Nic",
        ),
        ("a 14-kilobase (kb) gene in thyroidectomized (THX) rats", "kilobase=kb; thyroidectomized=THX"),
        ("It fell, respectively. (R)-methylhistamine (RMH) rose", "(R)-methylhistamine=RMH"),
        (
            "a 90% prediction interval (90% PI) for 1,2-dimethylurea (1,2-DMU)",
            "90% prediction interval=90% PI; 1,2-dimethylurea=1,2-DMU",
        ),
        ("among men who have sex with men (MSM)", "men who have sex with men=MSM"),
        ("cardiac troponin I (cTnI) and T (cTnT)", "cardiac troponin I=cTnI"),
        ("the Grain, River and Harbour Board (GRHB)", "Grain, River and Harbour Board=GRHB"),
        ("GB = Grain Board, HC = Harbour Co. Both met.", "Grain Board=GB; Harbour Co.=HC"),
        ("the membrane resistance (Rm) fell", "membrane resistance=Rm"),
        ("met the National Harbour Workers Union (UNTP) today", "National Harbour Workers Union=UNTP"),
        ("Key: GB = Grain Board; RW = river works.", "Grain Board=GB; river works=RW"),
        (
            "con el Fondo para la Pesca y la Energía (FEF) y el Mercado del Sur (MERSUR)",
            "Fondo para la Pesca y la Energía=FEF; Mercado del Sur=MERSUR",
        ),
        ("l'Office national des écluses (ONE)", "Office national des écluses=ONE"),
        (
            "die Hafensicherheitsbehörde (HSB) und het Bureau voor de Havens (BH)",
            "Hafensicherheitsbehörde=HSB; Bureau voor de Havens=BH",
        ),
        ("Delta Freight Holdings, Inc. (hereinafter “Delta Freight”)", "Delta Freight Holdings, Inc.=Delta Freight"),
        ('by Acme Corp., a Delaware corporation (the "Company" or "Acme"), and', "Acme Corp.=Company; Acme Corp.=Acme"),
        ('Alpha Ltd. and Beta LLC (collectively, the "Sellers")', "Alpha Ltd. and Beta LLC=Sellers"),
        ("to the Board of Trade (hereinafter referred to as the Board)", "Board of Trade=Board"),
        ("mit der Nordkai GmbH (nachfolgend „Käufer“ genannt)", "Nordkai GmbH=Käufer"),
        (
            "近日，远帆科技股份有限公司（以下简称“公司”或“远帆科技”）公告",
            "远帆科技股份有限公司=公司; 远帆科技股份有限公司=远帆科技",
        ),
        ("公司收到控股股东苏州北辰（中国）投资有限公司(下称北辰投资)的通知", "苏州北辰（中国）投资有限公司=北辰投资"),
        ("根据《港口安全管理办法》（以下简称《管理办法》）", "港口安全管理办法=管理办法"),
        ("他加入世界港口组织（WPO）工作", "世界港口组织=WPO"),
        ("远帆科技股份有限公司，简称远帆科技。", "远帆科技股份有限公司=远帆科技"),
    ],
)
def test_definitions(text, expected):
    assert "; ".join(map("=".join, found(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Yields fell at high sites (Author et al., 2004).",
        "We packed a tent and bags (and boots).",
        "(RTU) is unexplained here.",
        "The pressure rose (P < 0.05) in nine patients (n = 9).",
        "Take apples (a), bananas (b) or Cherries (C) and Dates (D).",
        "It flows in the figure (Fig. 2) and the table (Table 1).",
        "A joint meeting (June 2020) and a merger (May 3).",
        'It was signed on January 1, 2020 (the "Effective Date").',
        "We took central venous (CVP) and arterial pressures.",
        "Several interleukins (IL-1, IL-6) rose.",
        "It showed an increase in duodenal uptake (IRE).",
        "At a level of 25 mM K+ (25 mM [K+]e) they lived.",
        "Some had occult HBV (HBsAg-negative) disease.",
        "Any signature(s) with copper (II) in it.",
        "Ana Ruiz of the Harbour Office (Spain) spoke.",
        "远帆科技（证券简称：远帆，600000）成交五万元（含税）",
    ],
)
def test_what_defines_nothing(text):
    assert found(text) == []


def test_each_pair_names_its_rule_and_a_looser_one_is_less_sure():
    exact, loose = find_pairs("The Grain Board (GB) gave dexamethasone (DXM).")
    assert (exact.rule, loose.rule) == ("F (A): initials", "F (A): inner letters")
    assert 1 > exact.confidence > loose.confidence > 0


def mentioned(text):
    return [(text[m.start : m.end], m.definition.meaning) for m in mentions_of(text, find_pairs(text))]


@pytest.mark.parametrize(
    ("definition", "later", "expected"),
    [
        ("The Grain Board (GB).", "GBs, the grain\n  board, GB-led, GB-2, GBP", ["GBs", "grain\n  board", "GB"]),
        (
            'Delta Freight Inc. ("Delta" or the "Company").',
            "The Company, Acme Trading Company, Delta Air, and Delta.",
            ["Company", "Delta"],
        ),
        ("远帆科技股份有限公司（以下简称“公司”或“远帆科技”）。", "其子公司与北辰有限公司签约", []),
        (
            "远帆科技股份有限公司（以下简称“公司”或“远帆科技”）。",
            "依公司法，公司与远帆科技集团、远帆科技签约",
            ["公司", "远帆科技"],
        ),
    ],
)
def test_later_mentions_never_lie_inside_a_longer_word_or_name(definition, later, expected):
    assert [name for name, _ in mentioned(f"{definition} {later}")[len(mentioned(definition)) :]] == expected


def test_a_form_defined_twice_takes_the_nearest_definition_before_it():
    names = mentioned("The Grain Board (GB) met. GB left. Great Britain (GB) voted. GB won.")
    assert [full for name, full in names if name == "GB"] == ["Grain Board"] * 2 + ["Great Britain"] * 2


PIECES = [
    *"()[]（）“”\"',.;=-–/ \n\t《》、或的aAB1βİßǅ\u0301🚂\x00\ud800",
    *[
        "Grain ",
        "Board ",
        "board",
        " (GB)",
        "GB",
        " (",
        "the ",
        "hereinafter ",
        ", or ",
        " stands for ",
        " for short",
        "Inc.",
    ],
    *[
        "以下简称",
        "，简称",
        "公司",
        "远帆",
        "北京",
        "有限公司",
        "Fondo ",
        " de ",
        "UNGB",
        " - ",
        ", a ",
        "II",
        "\nGB: ",
    ],
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text())
def test_any_text_gives_pairs_on_token_borders(text):
    text = f"The Grain Board (GB). {text}"
    starts, ends = map(set, zip(*tokenize(text), strict=True))
    pairs = find_pairs(text)
    halves = [half for pair in pairs for half in (pair.full, pair.abbreviation)]
    assert len(halves) >= 2
    for start, end in halves + [mention.range for mention in mentions_of(text, pairs)]:
        assert start < end and start in starts and end in ends
