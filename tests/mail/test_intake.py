"""Mail handed in over HTTP, with no mailbox set up, through real OCR."""

import base64
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from urllib.parse import quote

import pytest
from PIL import Image

from storage.mailbox import limits
from tests.mail import letters
from tests.mail.letters import ORDER, TEXT, flags, letter, values
from tests.support import ledger
from tests.support.api import unique

GBK_ONLY = "朱镕基喆"  # Not all of these are in GB2312.
ID_NUMBER = "110101199003071234"


def the_order(mail):
    (order,) = mail["orders"]
    assert (values(order), flags(order)) == (ORDER, set()), mail
    return order


def encoded(text, charset="gbk", label="gb2312"):
    return f"=?{label}?B?{base64.b64encode(text.encode(charset)).decode()}?="


def multipart(*parts):
    head = f"From: a@client.example\r\nMessage-ID: <{unique()}>\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n"
    return head.encode() + b"".join(b"--b\r\n" + part + b"\r\n" for part in parts) + b"--b--\r\n"


def test_a_plain_mail_gives_its_text_and_its_order(desk):
    mail = desk.read(letter(TEXT, "申购申请"))
    assert (mail["subject"], mail["sender"], mail["text"]) == ("申购申请", "client@client.example", TEXT.strip())
    assert (mail["status"], mail["attachments"], the_order(mail)["customer_id"]) == ("read", [], None)


def test_gbk_labelled_as_gb2312_loses_no_character(desk):
    head = f"From: {encoded(GBK_ONLY)} <a@client.example>\r\nSubject: {encoded(GBK_ONLY)}\r\n"
    head += "Content-Type: text/plain; charset=gb2312\r\nContent-Transfer-Encoding: 8bit\r\n\r\n"
    mail = desk.read((head + GBK_ONLY + "\r\n" + TEXT).encode("gbk"))
    assert (mail["subject"], mail["sender_name"], mail["text"][:4]) == (GBK_ONLY,) * 3
    the_order(mail)


@pytest.mark.parametrize(
    "parameter",
    [
        f'filename="{encoded("喆的订单.csv")}"'.encode(),
        f'filename="{encoded("喆的", "utf-8", "UTF-8")}\r\n {encoded("订单.csv", "utf-8", "UTF-8")}"'.encode(),
        f"filename*=gb2312''{quote('喆的订单.csv', encoding='gbk')}".encode(),
        f"filename*0*=utf-8''{quote('喆的')};\r\n filename*1*={quote('订单.csv')}".encode(),
        'filename="喆的订单.csv"'.encode("gbk"),
        'filename="../../喆的订单.csv"'.encode(),
    ],
    ids=["encoded word", "two words", "rfc 2231", "continued", "raw gbk", "a path"],
)
def test_file_names_are_decoded(desk, parameter):
    head = b"Content-Type: application/vnd.ms-excel\r\nContent-Disposition: attachment; " + parameter
    mail = desk.read(multipart(head + b"\r\n\r\n" + TEXT.replace("：", ",").encode("gbk")))
    assert [file["filename"] for file in mail["attachments"]] == ["喆的订单.csv"]
    the_order(mail)


def test_an_html_table_is_read_and_its_scripts_are_not(desk):
    rows = "".join("<tr>" + "".join(f"<td>\n<p><b>{cell}</b></p></td>" for cell in row) for row in letters.FORM)
    html = f"<style>p {{}}</style><script>金额：5</script><![if !x]><![x]><p>A &amp; B</p><table>{rows}</table>"
    mail = desk.read(letter("请用支持 HTML 的客户端查看", html=html))
    assert "A & B\n业务类型\t申购\t申请日期" in mail["text"]
    the_order(mail)


def test_a_comment_that_never_ends_costs_no_more_than_its_length(desk):
    assert desk.read(b"Content-Type: text/html\r\n\r\n<p>Hello</p>" + b"<!--" * 200_000)["text"] == "Hello"


@pytest.mark.parametrize("as_file", [False, True])
def test_a_forwarded_mail_is_read_with_its_attachments(desk, as_file):
    inner = letters.message("申请日期：2026年3月5日", "原始申请", order_txt=TEXT.rsplit("申请日期")[0].encode())
    outer = letters.message("转发，请处理", "Fwd", **({"inner_eml": inner.as_bytes()} if as_file else {}))
    if not as_file:
        outer.add_attachment(inner)
    mail = desk.read(outer.as_bytes())
    assert "Subject: 原始申请" in mail["text"]
    assert {name: field["attachment"] for name, field in the_order(mail)["fields"].items() if name != "kind"} == {
        "product": 1,
        "account": 1,
        "amount": 1,
        "date": None,
    }


def tilted(angle):
    return letters.form_image().rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


FILES = {
    "a scan": lambda: letters.saved(letters.form_image(), "PNG"),
    "a tilted photograph": lambda: letters.saved(tilted(3), "JPEG"),
    "a sideways scan in a PDF": lambda: letters.saved(tilted(90), "PDF"),
    "a PDF with text": letters.typed_pdf,
    "a workbook": lambda: letters.workbook(
        [
            ["三月订单"],
            [],
            ["序号", "业务类型", "基金代码", "基金账号", "金额（万元）", "申请日期", "身份证号"],
            [1, "申购", "000001", 980012345678, 100, date(2026, 3, 5), ID_NUMBER],
        ]
    ),
}


@pytest.mark.parametrize("kind", FILES)
def test_each_kind_of_file_gives_the_same_order_and_no_id_number(desk, kind):
    mail = desk.read(letter(order_dat=FILES[kind]()))
    assert {field["attachment"] for field in the_order(mail)["fields"].values()} == {1}
    (file,) = mail["attachments"]
    assert file["holds_secrets"]
    assert "[masked]" in file["text"]
    assert ID_NUMBER not in str(mail)


def test_a_broken_attachment_is_named_and_spoils_nothing_else(desk):
    png, book = letters.saved(letters.form_image(), "PNG"), letters.workbook([["a"]])
    broken = {
        "a_pdf": b"%PDF-1.7 and no more",
        "b_png": png[:900],
        "c_xlsx": book[:900],
        "d_pdf": b"",
        "e_rar": b"Rar!",
    }
    mail = desk.read(letter(**broken, order_txt=TEXT.encode()))
    assert [file["problem"] for file in mail["attachments"]] == [*["broken"] * 4, "unsupported_type", None]
    (order,) = mail["orders"]
    assert (mail["status"], values(order), flags(order)) == ("attention", ORDER, {(None, "unread_attachment")})


def blank_pages(count, format):
    page = Image.new("1", (50, 50), 1)
    return letters.saved(page, format, save_all=True, append_images=[page] * (count - 1))


@pytest.mark.parametrize(
    ("problem", "make"),
    [
        ("too_many_pages", lambda: blank_pages(limits.PAGES + 1, "PDF")),
        ("too_many_pages", lambda: blank_pages(limits.PAGES + 1, "TIFF")),
        ("too_many_pixels", lambda: letters.saved(Image.new("1", (8000, 5001)), "PNG")),
        ("sheet_too_large", lambda: letters.workbook(A1=1, XFD1048576=2)),
    ],
)
def test_a_file_past_a_limit_is_refused_by_name(desk, problem, make):
    (file,) = desk.read(letter(big_dat=make()))["attachments"]
    assert (file["problem"], file["reason"], file["kept"]) == (problem, limits.PROBLEMS[problem], True)


def nested(depth):
    return b"Content-Type: message/rfc822\r\n\r\n" * depth + b"Subject: x\r\n\r\nx"


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("too_large", lambda: b"Subject: x\r\n\r\n" + b"x" * limits.MAIL_BYTES),
        ("too_many_attachments", lambda: letter(**{f"{n}_txt": b"x" for n in range(limits.ATTACHMENTS + 1)})),
        ("too_many_parts", lambda: multipart(*[b"\r\nx"] * limits.MIME_BOUNDARIES)),
        ("too_many_parts", lambda: nested(30)),
        ("too_many_parts", lambda: nested(5000)),
        ("too_much_text", lambda: b"Subject: x\r\n\r\n" + b"x" * (limits.CHARACTERS + 1)),
    ],
)
def test_a_mail_past_a_limit_is_refused(desk, code, make):
    assert desk.hand_in(make(), expect=413)["code"] == code


@pytest.mark.parametrize("body", [b"", b'{"subject" : "x"}', bytes(range(128, 256))])
def test_what_is_no_mail_is_refused(desk, body):
    assert "body" in desk.hand_in(body, expect=422)["errors"]


def test_a_second_delivery_is_stored_once_but_a_reused_message_id_is_not_lost(desk):
    raw = letter(letters.order_text(), subject="first")
    copies = [f"Received: from relay{n}\r\n".encode() + raw for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(desk.hand_in, copies))
    assert (len({reply["id"] for reply in replies}), sum(reply["stored"] for reply in replies)) == (1, 1)
    assert len(desk.read(raw)["orders"]) == 1
    assert desk.hand_in(raw.replace(b"first", b"other"))["stored"]


def test_no_table_ever_holds_a_secret_from_a_text(desk):
    secrets = "密码：74135790\n卡号：6222 0212 3456 7890 128"
    accepted = desk.hand_in(letter(TEXT + secrets, "密码是74135790", note_txt=secrets.encode()))
    before = str(ledger.dump())
    desk.api.finish(accepted, desk)
    assert not any(secret in before + str(ledger.dump()) for secret in ("74135790", "3456 7890"))
