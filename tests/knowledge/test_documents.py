import pytest
from click.testing import CliRunner
from fpdf import FPDF

from domain.knowledge.chunking import split
from domain.knowledge.projection import KNOWLEDGE, owner_of
from keepbook.commands.knowledge import command
from storage.ledger import knowledge
from storage.ledger.engine import reading
from tests.support import ledger

REDEMPTION = "基金赎回后，资金一般在两个工作日内到账。"
HOURS = "Our branches are open from nine to five on weekdays."


def in_milvus(collection):
    return KNOWLEDGE.ids(owner_of(collection))


def in_ledger(collection):
    return {id for id, name in reading(knowledge.chunks_after)(0, 1000).items() if name == collection}


def pdf(*pages, password=None):
    document = FPDF()
    document.set_font("helvetica")
    if password:
        document.set_encryption(owner_password=password, user_password=password)
    for text in pages:
        document.add_page()
        document.multi_cell(0, text=text)
    return bytes(document.output())


def upload(api, name, data, **options):
    return api.admin.post("/knowledge/files", content=data, params={"collection": "faq", "name": name}, **options)


def test_a_single_document_answers_its_question_in_either_language_and_no_other(library):
    library.add("赎回到账时间", REDEMPTION)
    assert library.answers("赎回多久能到账？") == [REDEMPTION]
    assert library.answers("How long until the money arrives after I redeem a fund?") == [REDEMPTION]
    assert (
        library.answers("今天天气怎么样？")
        == library.answers("我要投诉你们的客户经理")
        == library.answers("你好")
        == []
    )


def test_an_update_and_a_removal_hold_at_once_and_then_reach_milvus(api, library):
    id = library.add("Opening hours", HOURS)
    old = in_milvus("faq")
    assert old == in_ledger("faq") != set()
    accepted = api.admin.put(f"/knowledge/{id}", {"content": "Our branches are open all night."})
    assert (accepted["version"], library.answers("opening hours")) == (2, ["Our branches are open all night."])
    steps = api.finish(accepted, api.admin)["steps"]
    assert "knowledge.vector_delete_requested" in str(steps)
    assert in_milvus("faq") == in_ledger("faq") != old

    library.add("Fees", "There is no monthly fee.")
    accepted = api.admin.delete(f"/knowledge/{id}")
    assert len(in_milvus("faq")) == 2
    assert [p["title"] for p in library.search("opening hours")["items"]] == ["Fees"]
    api.finish(accepted, api.admin)
    assert in_milvus("faq") == in_ledger("faq")
    api.get(f"/knowledge/{id}", expect=404)


def test_an_inactive_document_is_kept_and_not_found(api, library):
    id = library.add("Opening hours", HOURS, status="inactive")
    assert (library.search("opening hours")["items"], api.get(f"/knowledge/{id}")["content"]) == ([], HOURS)
    api.admin.put(f"/knowledge/{id}", {"status": "active", "collection": "policy"})
    assert library.answers("opening hours", collections=["policy"]) == [HOURS]
    assert library.answers("opening hours", collections=["faq", "product"]) == []


def test_keywords_answer_while_milvus_is_down(api, library, outage):
    library.add("赎回到账时间", REDEMPTION)
    with outage("milvus"):
        accepted = api.admin.post("/knowledge", {"collection": "faq", "title": "Opening hours", "content": HOURS})
        ledger.drain()
        assert library.search("赎回多久到账")["degraded"] == ["milvus"]
        assert (library.answers("赎回多久到账"), library.answers("When are you open?")) == ([REDEMPTION], [HOURS])
    ledger.skip_waits()
    api.finish(accepted, api.admin)
    assert library.answers("网点几点开门？") == [HOURS]


def test_keywords_answer_while_the_embedder_is_down(library, endpoint, configure):
    library.add("赎回到账时间", REDEMPTION)
    configure(embedding_url=endpoint.url)
    endpoint.embedding_statuses = [503] * 9
    assert library.search("赎回多久到账")["degraded"] == ["embedder"]
    assert (library.answers("赎回多久到账"), library.answers("信用卡怎么挂失")) == ([REDEMPTION], [])


def test_the_end_of_a_long_document_is_found_under_its_heading(library):
    filler = "\n\n".join(f"## Clause {n}\n\nThe parties agree to item {n} of the schedule." for n in range(70))
    library.add("Terms", f"# Terms\n\n{filler}\n\n## Complaints\n\nWrite to the ombudsman within six months.", "policy")
    best = library.search("How do I make a complaint?")["items"][0]
    assert (best["heading"], best["relevant"]) == ("Terms / Complaints", True)
    assert len(in_milvus("policy")) == 71


@pytest.mark.parametrize(
    ("content", "pieces"),
    [
        ("问：能退吗\n答：能。\n问：收费吗\n答：不收。", [("问：能退吗", "答：能。"), ("问：收费吗", "答：不收。")]),
        ("1. Is it free?\r\n\r\nYes.\r\n\r\nIs it safe?\r\nNo.", [("1. Is it free?", "Yes."), ("Is it safe?", "No.")]),
        ("Fees\n====\nNone.\n```\n# code\n```", [("Fees", "None.\n```\n# code\n```")]),
        ("# A\n## Closed on Sundays\n## B\nText", [("A", "Closed on Sundays"), ("A / B", "Text")]),
        ("# Closed on Sundays", [("", "Closed on Sundays")]),
        (
            "Q: Is it free? A: Yes.\nQ: Is it safe? A: No.",
            [("Q: Is it free?", "A: Yes."), ("Q: Is it safe?", "A: No.")],
        ),
    ],
)
def test_questions_and_headings_stay_with_their_text(content, pieces):
    assert [(piece.heading, piece.text) for piece in split(content)] == pieces


@pytest.mark.parametrize("unit", ["x", "赎回", "赎回到账。", "Some words. "])
def test_a_long_text_loses_no_character(unit):
    content = unit * (20_000 // len(unit))
    pieces = [piece.text for piece in split(content)]
    assert "".join(pieces).replace(" ", "") == content.replace(" ", "")
    assert max(map(len, pieces)) <= 600


def test_a_pdf_is_read_and_the_same_name_updates_it(api, library):
    first = upload(api, "branch_guide.pdf", pdf("Welcome.", HOURS))
    assert HOURS in library.answers("When are branches open?")[0]
    assert upload(api, "branch_guide.pdf", pdf("Welcome.", HOURS))["version"] == 1
    again = upload(api, "branch_guide.pdf", pdf("Closed for good."))
    assert (again["id"], again["version"]) == (first["id"], 2)
    assert [document["title"] for document in api.get("/knowledge")["items"]] == ["branch guide"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pdf(HOURS, password="x"), "password"),
        (pdf(""), "no text layer"),
        (b"%PDF-1.7 broken", "damaged"),
        (REDEMPTION.encode("gbk"), "UTF-8"),
        (HOURS.encode("utf-16-le"), "UTF-8"),
        (b" \n", "no text"),
    ],
    ids=["encrypted", "scan", "damaged", "gbk", "utf-16", "blank"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(api, library, data, cause):
    assert cause in upload(api, "file", data, expect=422)["detail"]
    assert api.get("/knowledge")["items"] == []


def test_the_command_names_a_file_of_another_type_that_it_leaves_out(api, library, tmp_path):
    (tmp_path / "hours.md").write_text(HOURS, "utf-8")
    (tmp_path / "fees.docx").write_bytes(b"PK")
    result = CliRunner().invoke(command, ["add", str(tmp_path), "--no-wait"])
    assert (result.exit_code, "fees.docx: Left out" in result.output) == (0, True)


def test_the_command_adds_a_folder_and_names_the_file_that_it_cannot_read(api, library, tmp_path):
    (tmp_path / "hours.MD").write_text(f"# Opening hours\n{HOURS}", "utf-8-sig")
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-")
    result = CliRunner().invoke(command, ["add", str(tmp_path), "--no-wait"])
    assert (result.exit_code, "bad.pdf: file: The PDF is damaged" in result.output) == (1, True)
    assert HOURS in CliRunner().invoke(command, ["search", "opening hours"]).output
    [document] = api.get("/knowledge")["items"]
    assert CliRunner().invoke(command, ["remove", str(document["id"])]).exit_code == 0
    assert CliRunner().invoke(command, ["list"]).output == ""
