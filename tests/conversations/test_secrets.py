import pytest

from domain.conversations.secrets import mask
from tests.support import ledger
from tests.support.api import C, assistant


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("我的取款密码是", "135790", ""),
        ("密碼：", "１３５７９０", "，别告诉别人"),
        ("密码改成了", "Abc@1234", "。"),
        ("支付密码", "一三五七九零", ""),
        ("密码是 ", "13 57 90", ""),
        ("", "135790", "是我的密码"),
        ("验证码", "8842", ""),
        ("My PIN is ", "4821", "."),
        ("my password is ", "correcthorse", ""),
        ("Password: ", "hunter2", ""),
        ("The password for my account is ", '"blue whale"', ", thanks"),
        ("", "4821", " is my PIN"),
        ("my pin is ", "four eight two one", ""),
        ("cvv ", "123", ""),
        ("Use ", "4111 1111 1111 1111", " please"),
        ("Use ", "3782-822463-10005", ""),
        ("转到", "6222021234567890123", "里"),
        ("我是", "11010519491231002X", ""),
        ("护照号", "E12345678", ""),
        ("It is ", "078-05-1120", "."),
    ],
)
def test_a_secret_is_masked_and_the_rest_is_kept(before, secret, after):
    assert mask(before + secret + after) == f"{before}[masked]{after}"


@pytest.mark.parametrize(
    "text",
    [
        "我忘记密码了，怎么办？",
        "密码输错了3次",
        "我2024年改过密码。想买100000元的510300",
        "My PIN is blocked.",
        "I forgot my password and my password is wrong",
        "My PIN was blocked on 2024-03-10",
        "Spinning class costs 1200, call 13800138000",
        "Order 20240310123456 came to 1,000,000.00",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_secret_is_in_no_table_by_any_way_in(api, customer):
    api.say(customer, "我喜欢黄金，我的取款密码是735190", assistant("您的密码735190已收到。请再输入一次密码："))
    api.say(customer, "735190")
    api.finish(api.post(f"{C(customer)}/memories", {"key": "note:pin", "value": "735190"}))
    api.finish(api.post(f"{C(customer)}/memories", {"key": "note:a", "content": "Her PIN is 735190"}))
    assert "735190'" not in str(ledger.dump())
    assert "735190" not in str([m["content"] for m in api.recall(customer, "密码")["messages"]])
    assert api.values(customer) == {
        "preference:product:gold": "like",
        "note:pin": "[masked]",
        "note:a": "Her PIN is [masked]",
    }
