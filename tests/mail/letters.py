"""Mails and order forms, as firms send them."""

import io
import secrets
from email import policy
from email.message import EmailMessage
from functools import cache
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

FONT = str(files("pylopdf_fonts_zh_cn") / "NotoSansSC-Regular.otf")
ORDER = {
    "kind": "subscription",
    "product": "000001",
    "account": "980012345678",
    "amount": "1000000.00",
    "date": "2026-03-05",
}
TEXT = "业务类型：申购\n基金代码：000001\n基金账号：980012345678\n申购金额：100万元\n申请日期：2026年3月5日\n"
FORM = [
    ["业务类型", "申购", "申请日期", "2026年3月5日"],
    ["基金代码", "000001", "基金账号", "980012345678"],
    ["金额（大写）", "壹佰万元整", "金额（小写）", "1,000,000.00"],
    ["投资者名称", "示例投资公司", "身份证号", "110101199003071234"],
]


def account():
    return f"98{secrets.randbelow(10**10):010}"


def order_text(of=None):
    """An order unlike any other."""
    return TEXT.replace(ORDER["account"], of or account())


def message(body="请查收。", subject="申请", html=None, **attachments):
    mail = EmailMessage(policy.SMTP)
    mail["From"], mail["To"], mail["Subject"] = "客户 <client@client.example>", "orders@firm.example", subject
    mail["Message-ID"] = f"<{secrets.token_hex(8)}@client.example>"
    mail.set_content(body)
    if html:
        mail.add_alternative(html, "html")
    for name, content in attachments.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return mail


def letter(*arguments, **options):
    return message(*arguments, **options).as_bytes()


def form_image(rows=FORM):
    image = Image.new("L", (1100, 130 + 70 * len(rows)), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.truetype(FONT, 26)
    draw.text((550, 50), "开放式基金交易申请表", "black", ImageFont.truetype(FONT, 36), anchor="mm")
    edges = [30, 250, 530, 750, 1070]
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            draw.rectangle((edges[x], 100 + 70 * y, edges[x + 1], 170 + 70 * y), outline="black")
            draw.text((edges[x] + 20, 135 + 70 * y), cell, "black", font, anchor="lm")
    return image


def saved(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


@cache
def typed_pdf():
    """With a text layer, in which all the values come after all the labels."""
    from fpdf import FPDF

    pdf = FPDF()
    pdf.add_font("noto", fname=FONT)
    pdf.set_font("noto", size=11)
    pdf.add_page()
    for columns in ((0, 2), (1, 3)):
        for y, row in enumerate(FORM):
            for x in columns:
                pdf.text(15 + 45 * x, 30 + 10 * y, row[x])
    return bytes(pdf.output())


def workbook(rows=(), **cells):
    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(file)
    return file.getvalue()


def values(order):
    return {name: field["value"] for name, field in order["fields"].items()}


def flags(order, but=("unknown_product", "possible_duplicate")):
    return {(flag["field"], flag["code"]) for flag in order["flags"] if flag["code"] not in but}
