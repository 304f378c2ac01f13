"""The rules, on text alone."""

from dataclasses import asdict
from datetime import date

import pytest

from domain.mail.reading import orders, tables
from domain.mail.reading.masking import masked
from domain.mail.reading.orders import Source
from tests.mail.letters import ORDER, TEXT, flags, values

HEADER = ["业务类型", "基金代码", "基金账号", "金额", "申请日期"]
ROW = ["申购", "000001", "980012345678", "1000000.00", "2026-03-05"]


def read(body="", *attached, sent=None):
    sources = [Source(masked(text), number) for number, text in enumerate(attached, 1)]
    return [asdict(order) for order in orders.read(Source(masked(tables.from_text(body))), sources, sent)]


def only(*texts, **options):
    (order,) = read(*texts, **options)
    return order


def is_the_order(order):
    return (values(order), flags(order)) == (ORDER, set())


def table(separator, *rows):
    return "\n".join(separator.join(row) for row in (HEADER, *(rows or [ROW])))


def test_each_field_keeps_the_words_it_came_from():
    assert {name: field["quote"] for name, field in only(TEXT)["fields"].items()} == {
        "kind": "业务类型：申购",
        "product": "基金代码：000001",
        "account": "基金账号：980012345678",
        "amount": "申购金额：100万元",
        "date": "申请日期：2026年3月5日",
    }


@pytest.mark.parametrize(
    "words",
    [
        *(
            "1,000,000.00",
            "100万",
            "壹佰万元整",
            "人民币壹佰万圆整",
            "一百万",
            "¥1,000,000",
            "１，０００，０００．００元",
            "0.01亿",
        ),
        *(
            "1 000 000,00",
            "1.000.000,00",
            "1'000'000",
            "RMB 1 million",
            "壹佰萬元整",
            "壹佰万元整（¥1,000,000.00）",
            "100 万元",
        ),
    ],
)
def test_amounts_are_read_alike(words):
    assert is_the_order(only(TEXT.replace("100万元", words)))


@pytest.mark.parametrize(
    ("words", "amount"),
    [
        ("壹万贰仟叁佰肆拾伍元陆角柒分", "12345.67"),
        ("拾万零伍佰元零伍分", "100500.05"),
        ("1.234万", "12340.00"),
        ("1万5千", "15000.00"),
        ("两万五", "25000.00"),
    ],
)
def test_amounts_are_exact(words, amount):
    assert values(only(TEXT.replace("100万元", words)))["amount"] == amount


@pytest.mark.parametrize(
    "words",
    [
        *(
            "2026-03-05",
            "2026/3/5",
            "2026.03.05",
            "20260305",
            "二〇二六年三月五日",
            "2026 年 03 月 05 日",
            "5 March 2026",
        ),
        *("Mar 5, 2026", "05-Mar-26", "2026-03-05T09:30:00", "46086"),
    ],
)
def test_dates_are_read_alike(words):
    assert is_the_order(only(TEXT.replace("2026年3月5日", words)))


@pytest.mark.parametrize(
    ("clean", "written", "flag"),
    [
        ("2026年3月5日", "05/03/2026", ("date", "ambiguous_date")),
        ("2026年3月5日", "2026-02-30", ("date", "no_such_date")),
        ("2026年3月5日", "3月5日", ("date", "unreadable")),
        ("2026年3月5日", "", ("date", "missing")),
        ("100万元", "1.000", ("amount", "ambiguous_number")),
        ("100万元", "1,00,00", ("amount", "ambiguous_number")),
        ("100万元", "1,0O0,000", ("amount", "unreadable")),
        ("100万元", "-1000", ("amount", "unreadable")),
        ("100万元", "100-200万", ("amount", "unreadable")),
        ("100万元", "100万元左右", ("amount", "unreadable")),
        ("100万元", "壹佰万元整（¥100,000.00）", ("amount", "contradictory")),
        ("100万元", "100万元\n大写：壹拾万元整", ("amount", "contradictory")),
        ("100万元", "100万美元", ("amount", "foreign_currency")),
        ("100万元", "100万\n币种：USD", ("amount", "foreign_currency")),
        ("100万元", "100万份", ("amount", "wrong_unit")),
        ("类型：申购", "类型：赎回", ("kind", "contradictory")),
        ("类型：申购", "类型：□申购 □赎回", ("kind", "unticked")),
        ("类型：申购", "类型：转换", ("kind", "unreadable")),
        ("：000001", "：1", ("product", "leading_zeros")),
        ("980012345678", "9.80012E+11", ("account", "rounded")),
        ("基金账号", "银行账号", ("account", "missing")),
        ("业务类型", "请撤销以下申购。\n业务类型", (None, "withdrawn")),
    ],
)
def test_what_is_doubtful_is_flagged_with_its_cause(clean, written, flag):
    assert flags(only(TEXT.replace(clean, written))) == {flag}


def test_a_contradiction_leaves_the_field_empty_and_quotes_both_sides():
    order = only("请申购，金额：10万元", TEXT)
    assert "amount" not in order["fields"]
    assert [flag["quotes"] for flag in order["flags"]] == [("申购金额：100万元", "金额：10万元")]


def test_a_date_far_from_the_mails_own_is_flagged():
    assert flags(only(TEXT, sent=date(2026, 3, 4))) == set()
    assert flags(only(TEXT, sent=date(2028, 3, 4))) == {("date", "far_date")}


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("\n", "，"),
        TEXT.replace("：", " "),
        TEXT.replace("100万元", "人民币（大写）壹佰万元整 （小写）￥1,000,000.00元"),
        TEXT.replace("申购金额", "金　　额").replace("基金代码", "基 金 代 码"),
        *(TEXT.replace("980012345678", spelt) for spelt in ("980,012,345,678", "980012345678.0", "9800 1234 5678")),
        TEXT.replace("：", "\t"),
        TEXT.replace("：", "：\n"),
        TEXT.replace("类型：申购", "类型：☑申购 □赎回") + "赎回份额：＿＿＿份",
        TEXT.replace("业务类型：申购", "基金申购/赎回申请表"),
        TEXT.replace("申购金额：100万元", "申购金额（万元）：100"),
        TEXT.replace("基金代码：000001", "产品：示例成长基金（000001）"),
        "From: a@client.example\nDate: 1 Feb 2026\n\n" + TEXT.replace("申请日期", "日期"),
        "業務類型：申購\n基金代碼：000001\n基金帳號：980012345678\n金額：100萬\n申請日期：2026/3/5",
        "Type: Subscription\nFund code: 000001\nAccount No.: 980012345678\nAmount: 1,000,000\nTrade date: 2026-03-05",
        *(f"三月订单\n\n{table(separator)}\n\n谢谢，再见" for separator in ("\t", ",", ";", " | ", "   ", " ")),
        "| " + table(" | ", ["---"] * 5, ROW).replace("\n", " |\n| ") + " |",
    ],
)
def test_layouts_are_read_alike(text):
    assert is_the_order(only(text))


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_a_csv_with_a_title_empty_rows_and_a_total_gives_the_same_order(separator):
    row = [*ROW[:3], '"1,000,000.00"', ROW[4]]
    text = "三月订单, 第一批\n\n" + table(separator, [""] * 5, row, ["合计", "", "", "1000000", ""])
    assert is_the_order(only("", tables.from_csv(text)))


def test_a_row_that_does_not_fit_its_header_is_flagged():
    order = only("", tables.from_csv(table(",", [*ROW[:3], "1,000,000.00", ROW[4]])))
    assert ("amount", "row_does_not_fit") in flags(order)


def test_each_row_is_an_order_and_shares_what_is_said_above_the_table():
    rows = "业务类型,基金代码,金额,份额\n申购,000001,100万,0\n赎回,110022,,5000.5"
    common = {"account": "980012345678", "date": "2026-03-05"}
    found = read("日期：2026-03-05", tables.from_csv(f"基金账号：980012345678\n{rows}"))
    assert [values(order) for order in found] == [
        ORDER,
        {"kind": "redemption", "product": "110022", "shares": "5000.50", **common},
    ]
    assert not any(map(flags, found))


def test_two_forms_in_one_text_are_two_orders():
    first, second = read(TEXT + "\n" + TEXT.replace("000001", "110022").replace("申购", "赎回"))
    assert is_the_order(first)
    assert values(second) == ORDER | {"product": "110022", "kind": "redemption"}


def test_a_sentence_is_read_but_not_trusted():
    order = only("请帮我申购000001，100万元，账号980012345678。")
    assert values(order) == {name: value for name, value in ORDER.items() if name != "date"}
    assert flags(order) == {("product", "unlabelled"), ("amount", "unlabelled"), ("date", "missing")}


@pytest.mark.parametrize(
    "text", ["请问基金怎么申购？", "Please update my account by this date.", "会议日期：2026-03-05"]
)
def test_other_mail_holds_no_order(text):
    assert read(text) == []


def test_words_that_ocr_doubts_are_flagged():
    (order,) = orders.read(Source(""), [Source(TEXT, 1, unsure=["基金账号：980012345678"])])
    assert flags(asdict(order)) == {("account", "low_confidence")}


CARD_LIKE = "6222021234567890128"


def test_masking_spares_the_order_beside_a_secret():
    text = f"身份证号：110101199003071234 申购金额：1000000 基金账号：{CARD_LIKE}\n交易密码：135790"
    assert masked(text).endswith(f"[masked] 申购金额：1000000 基金账号：{CARD_LIKE}\n交易密码：[masked]")


def test_a_card_number_under_a_vague_label_is_masked():
    assert masked(f"账号：{CARD_LIKE}，金额：100") == "账号：[masked]，金额：100"


def test_a_column_of_secrets_is_masked_in_every_row():
    rows = [[*HEADER, "交易密码", "备注"], [*ROW, "135790", "加急"], [*ROW, "hunter", ""]]
    text = masked(tables.from_csv("\n".join(map(",".join, rows))))
    assert [line.split("\t") for line in text.split("\n")] == [
        rows[0],
        [*ROW, "[masked]", "加急"],
        [*ROW, "[masked]", ""],
    ]
