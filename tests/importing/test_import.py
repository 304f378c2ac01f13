import json

import pytest
from click.testing import CliRunner

from keepbook.commands.import_ import command
from tests.support import ledger
from tests.support.api import C, unique


@pytest.fixture
def load(api, tmp_path, customer):
    """Import text in which `@` stands for the customer, and do the work that follows."""

    def run(text, *options, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.replace("@", customer).encode(encoding))
        result = CliRunner().invoke(command, [str(tmp_path / "file"), "--no-wait", *options], catch_exceptions=False)
        assert ledger.drain() == []
        return result

    return run


def transcript(api, customer, conversation="a"):
    items = api.get(f"{C(customer)}/conversations/{conversation}/messages")["items"]
    return [(m["role"], m["content"], m["created_at"]) for m in items]


def refused(result):
    return [line.partition(":")[0] for line in result.stderr.splitlines() if line.startswith(("Line", "Item"))]


CHAT = [("user", "我是保守型", "2024-03-05T02:00:00Z"), ("assistant", 'Yes, "low";\nnoted', "2024-03-25T02:01:00Z")]
TURNS = [{"role": role, "content": content, "created_at": at} for role, content, at in CHAT]
ROWS = [{"customer_id": "@", "conversation_id": "a", **turn} for turn in TURNS]
PARTS = [{**turn, "content": [{"type": "text", "text": turn["content"]}]} for turn in TURNS]
QUOTED = '"Yes, ""low"";\nnoted"'
LOGS = {
    "JSON Lines": "\n\n".join(map(json.dumps, ROWS)),
    "array": json.dumps(ROWS, indent=2),
    "conversation": json.dumps({"userId": "@", "id": "a", "messages": [{"role": "system", "content": "Hi"}, *PARTS]}),
    "wrapped": json.dumps({"conversations": [{"customer": "@", "session_id": "a", "messages": TURNS}]}, indent=1),
    "newest first": "customer_id,conversation_id,role,content,created_at\n"
    f"@,a,assistant,{QUOTED},2024-03-25T02:01:00Z\n@,a,user,我是保守型,1709604000\n",
    "spreadsheet": "\ufeffChat log, March;;\r\n\r\nCustomer ID;Session;Sender;Text;Date;Time;\r\n"
    f"@ ;a;Customer;我是保守型;05.03.2024;10:00;\r\n;;;;\r\n@;a;AGENT;{QUOTED};25.03.2024;10:01;\r\n",
    "Chinese": "客户编号\t会话\t角色\t内容\t时间\n"
    f"@\ta\t客户\t我是保守型\t2024年3月5日 10:00\n@\ta\t客服\t{QUOTED}\t2024/3/25 10:01\n",
}


@pytest.mark.parametrize("shape", LOGS)
def test_a_log_gives_the_same_messages_however_it_was_saved(api, load, customer, shape):
    result = load(LOGS[shape])
    assert result.exit_code == 0
    assert result.stdout == "2 messages imported, 0 already there or forgotten, 0 lines refused.\n"
    assert transcript(api, customer) == CHAT
    assert load(LOGS["JSON Lines"]).stdout.startswith("0 messages imported, 2 already there")


def test_equal_lines_without_ids_stay_apart_and_are_not_doubled(api, load, customer):
    for _ in range(2):
        load("role,text\nuser,None\nuser,None\n", "--customer", customer)
    assert [content for _, content, _ in transcript(api, customer, "imported")] == ["None", "None"]


def test_bad_rows_are_named_by_line_and_the_rest_go_in(api, load, customer):
    result = load(
        "customer,conversation,id,role,content,date\n"
        '@,a,1,user,"one\nline more",2024-01-01\n'
        '@,a,2,user,"never closed,2024-01-02\n'
        "@,a,3,user,two,2024-01-03\n"
        "@,a,4,user,a stray, comma,2024-01-04\n"
        "@,a,5,robot,who,2024-01-05\n"
        "@,a,6,user,when,01/06/2024\n"
        "@,a,3,user,same id,2024-01-07\n"
        "1.23457E+17,a,8,user,rounded,2024-01-08\n"
        "@,a,NULL,user,three,2024-01-09\n"
        "@,a,NULL,user,four,2024-01-10\n"
    )
    assert (result.exit_code, refused(result)) == (1, [f"Line {n}" for n in (4, 6, 7, 8, 9, 10)])
    assert "01/06/2024 is ambiguous. Give --dates" in result.stderr
    assert [content for _, content, _ in transcript(api, customer)] == ["one\nline more", "two", "three", "four"]


def test_broken_json_is_named_by_line(api, load, customer):
    assert refused(load("\n".join(['{"role": ', json.dumps(ROWS[0]), "7"]))) == ["Line 1", "Line 3"]
    assert transcript(api, customer) == CHAT[:1]
    assert "Line 3: not valid JSON" in load('[\n{"role": "user"},\n{"role" "user"}\n]').stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "Found no rows"),
        ("customer,product,amount\n@,F1,5\n", "as trades, the file needs rows with these columns too: side"),
        ("客户,产品,方向,金额(万元)\n@,F1,买入,5\n", "columns too: amount"),
        ("customer,investor_type,date\n@,C5,\n", "Line 2: occurred_at: Empty."),
        ("customer,product,side,amount\n@,F1,buy,1.23457E+11\n", "lost digits"),
        ("customer,advisor,complaint\n@,ann,slow\n", "--format assignments"),
    ],
)
def test_what_could_be_misread_is_refused_with_the_cause(load, text, cause):
    result = load(text)
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ('{"amount": 5, "colour": "red"}', "It is JSON with the fields amount, colour."),
        ('[{"name": "Ann"},\n{"name": "Bob"}]', "It is JSON with the fields name."),
        ('{"action": "login"}\n{"action": "logout"}', "It is JSON with the fields action."),
        ("[1, 2]", "It is JSON without records."),
        ("[]", "It is JSON without records."),
        ("amount,colour\n5,red\n", "Found no rows under a header that names the needed columns."),
    ],
)
def test_a_file_in_no_format_is_told_all_the_formats(load, text, found):
    result = load(text)
    cause, *formats = result.stderr.splitlines()
    assert result.exit_code == 1
    assert cause == f"Error: This file is in no format that can be imported. {found} The formats are:"
    names = [line.split(":")[0].strip() for line in formats]
    assert names == ["export", "mem0", "messages", "trades", "assessments", "products", "assignments"]
    assert "  trades: rows with product, side, amount" in formats


@pytest.mark.parametrize("good", [ROWS[0] | {"content": "a, [b]\n{"}, {"user_id": "@", "memory": "Likes tea"}])
def test_a_bad_item_of_an_array_is_named_by_line(load, good):
    bad = json.dumps(good | {"created_at": "never"}, indent=1)
    result = load(f"\n[{json.dumps(good)},\n\n7,\n{bad}\n]")
    assert refused(result) == ["Item 2 (line 4)", "Item 3 (line 5)"]


def test_another_encoding_must_be_named(api, load, customer):
    assert "--encoding" in load(LOGS["Chinese"], encoding="gb18030").stderr
    load(LOGS["Chinese"], "--encoding", "gb18030", encoding="gb18030")
    assert transcript(api, customer) == CHAT


def test_a_firms_records_go_in_once(api, load, customer):
    advisor = unique()
    files = [
        "Code,Name,Class,Risk Level,Sector,Lock-up (months)\n@-1,沪深300,指数基金,r3,N/A,12\n",
        "customer_id;investor_type;date;expires;horizon_months;max_loss\n@;c3;2024-03-05;2999-01-01;36;12,5%\n",
        '客户号,产品代码,方向,金额,交易日期\n@,@-1,申购,"10,000",2024/3/6\n@,@-1,赎回,"2,500.50",2024/3/7\n',
        f"staff,customer\n{advisor},@\n",
    ]
    assert [load(text).stdout.split()[:2] for text in files] == [
        ["1", "products"],
        ["1", "assessments"],
        ["2", "trades"],
        ["1", "assignments"],
    ]
    assert [(again.exit_code, again.stdout[0]) for again in map(load, files)] == [(0, "0")] * 4
    staff = api.session("staff", advisor, "advisor")
    (holding,) = staff.get(f"{C(customer)}/holdings")["items"]
    listing = holding["listing"]
    assert (holding["amount"], listing["class"], listing["risk_level"]) == (7499.5, "index_fund", "R3")
    assert (listing["sector"], listing["lockup_months"]) == (None, 12)
    assert staff.get(f"{C(customer)}/profile")["investor_type"] == "C3"
    assert api.values(customer, as_of="2024-03-06T00:00:00") == {"preference:horizon": 36, "constraint:max_loss": 12.5}


def test_a_trade_that_contradicts_its_id_fails_alone(api, load, customer):
    result = load("id,customer,product,side,amount\n1,@,X,buy,5\n1,@,X,buy,6\n2,@,X,buy,7\n3,@,X,buy,1.234\n")
    assert sorted(refused(result)) == ["Line 3", "Line 5"]
    assert "not in the catalogue: X" in result.stderr
    assert api.get(f"{C(customer)}/holdings")["items"][0]["amount"] == 12
