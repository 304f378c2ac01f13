import random
import uuid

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
        ("密码就是我生日", "19900101", ""),
        ("登录密码我设的是", "qwerty", "，有点简单"),
        ("密码", "abcdef", ""),
        ("交易密码是：", "9 5 2 7", ""),
        ("密码是", "woaini", "哦"),
        ("我的密码是", "我爱北京天安门", ""),
        ("密码是", "六个八", ""),
        ("密码忘了。好像是", "135790", ""),
        ("短信码是", "884213", ""),
        ("收到的码是", "884213", ""),
        ("动态口令", "123456", ""),
        ("卡背面三位数是", "123", ""),
        ("卡后面的安全码", "321", ""),
        ("U盾密码为", "Ab12cd", ""),
        ("PIN码是", "1234", ""),
        ("my pin number's ", "0000", ""),
        ("pw: ", "hunter2", ""),
        ("my pass is ", "hunter2", ""),
        ("The code you sent is ", "482913", ""),
        ("The code is ", "482913", ""),
        ("2FA code ", "482 913", ""),
        ("my one-time code: ", "482913", ""),
        ("my password is ", "sunshine", " and I can't log in"),
        ("my password is ", "correct horse battery staple", ""),
        ("I log in with ", "Tr0ub4dor&3", " as my password"),
        ("I changed my PIN from ", "1234", " to something else"),
        ("the three digits on the back are ", "123", ""),
        ("My PIN? It's ", "4821", "."),
        ("I forgot my PIN. I think it was ", "4821", ""),
        ("password=", "s3cr3t", ""),
        ("my passwords are ", "abc123", ""),
        ("my password is ", "Running", ""),
        ("secret answer: ", "Fluffy", ""),
        ("my api key is ", "sk-abc123def456ghi789", ""),
        ("card ", "4111.1111.1111.1111", ""),
        ("card ", "4111  1111  1111  1111", ""),
        ("卡号", "6222 0212 3456 7890 123", ""),
        ("身份证", "110105 19491231 002X", ""),
        ("身份证号码是", "110105491231002", ""),
        ("my SSN is ", "078 05 1120", ""),
        ("NI number ", "QQ123456C", ""),
        ("my driver's license is ", "D1234567", ""),
        ("account number ", "12345678", ""),
        ("账号是", "6222021234567", ""),
        ("香港身份证", "A123456(7)", ""),
        ("pin is ", "1-2-3-4", ""),
        ("pin is ", "1, 2, 3, 4", ""),
        ("我的密碼係", "246810", ""),
        ("ＰＩＮ：", "１２３４", ""),
        ("my pasword is ", "abc123", ""),
        ("mima是", "135790", ""),
        ("密码是", "1234", "，号码别外传"),
        ("密码", "2580", "号称最安全"),
        ("my pin is ", "double four two one", ""),
        ("pay to ", "GB82 WEST 1234 5698 7654 32", ""),
        ("密码是", "壹贰叁肆伍陆", ""),
        ("my password is ", "!@#$%^", ""),
        ("Card ", "4111 1111 1111 1111", " 12/27"),
        ("password is\n", "hunter2", ""),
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
        "订单#MT2025120518056789已支付",
        "我用银行卡转了50000",
        "银行卡里还有12000元",
        "密码改好了，帮我买510300",
        "忘记密码了，我想转5000到余额宝",
        "身份证2025年到期",
        "My passport expires in 2027",
        "My PIN is blocked and I need 500 today",
        "I reset my password in 2023",
        "My password is too short",
        "I need to change my PIN to something",
        "password reset costs $5",
        "my card number ends in 1234",
        "The password is case-sensitive.",
        "验证码5分钟有效",
        "验证码一直收不到，打了95588",
        "My promo code is SAVE20",
        "The fund code is 510300",
        "基金代码是510300",
        "I got error code 5003 when entering my PIN",
        "My PIN is the problem",
        "Where is my PIN? I ordered it 14 days ago",
        "密码是什么",
        "密码是多少",
        "密码是错的",
        "密码是不是要改",
        "护照办了3000块",
        "My password is expiring",
        "What do I do if the PIN is compromised?",
        "银行卡限额50000",
        "my password is no longer working",
        "I forgot my password. Order 12345678 is late",
        "订单号2024031012345678901",
        "密码是六位数字",
        "my passport photo is 600x600",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("previous", "text", "stored"),
    [
        ("请输入验证码", "884213", "[masked]"),
        ("What's your PIN?", "it's 4821", "it's [masked]"),
        ("What is your password?", "sunshine", "[masked]"),
        ("Did you reset your password?", "Sure", "Sure"),
        ("Your password was reset. How much do you want to invest?", "50000", "50000"),
        ("密码已重置。您想买哪只基金？", "510300", "510300"),
    ],
)
def test_an_answer_is_masked_only_when_a_secret_was_asked_for(previous, text, stored):
    assert mask(text, previous) == stored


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


def test_uuids_and_timestamps_are_never_taken_for_cards():
    draw = random.Random(1)
    ids = [str(uuid.UUID(int=draw.getrandbits(128))) for _ in range(5000)]
    ids += [str(1_798_900_000_000_000 + step) for step in range(20)]
    assert [id for id in ids if mask(id) != id] == []
