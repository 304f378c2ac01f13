import re

from hypothesis import example, given
from hypothesis import strategies as st

from domain.conversations.secrets import mask
from domain.conversations.secrets.shapes import MASK
from tests.support.seeded import seeded
from tests.support.texts import full_width, jumbles

TALK = jumbles(
    *("my password is ", "PIN ", "密码是", "验证码", "卡号", "passport ", "the code is ", " is my password", " it's "),
    *("hunter2", "4111 1111 1111 1111", "110101199003077758", "123-45-6789", "一二三四五六", "1 2 3 4", "１２３４５６"),
    *('"', "'", "转账", "元", "2024-03-05", " and ", "wrong", MASK),
)
BEFORE = st.sampled_from(["", "Please tell me your PIN.", "请输入验证码"])
SMALL_TALK = st.sampled_from(["", "Hello. ", "你好。", "I paid 500 dollars on 2024-03-05. ", "忘记密码了。", "😀\n"])
AFTERWARDS = st.sampled_from(["", ".", "。", ", thanks", "，谢谢", " and it does not work", "\nWhat now?"])
PINS = st.text("0123456789", min_size=4, max_size=8)
PASSWORDS = PINS | st.from_regex(r"[A-Za-z]{2,8}[@#_!]?[0-9]{2,6}[a-z]{0,3}", fullmatch=True)
NAMED = st.sampled_from(
    ["my password is ", "Password: ", "PIN ", "my pin=", "我的密码是", "密码：", "验证码 ", "密碼是"]
)


@seeded(400)
@given(TALK, BEFORE)
@example("一二三四五六12", "请输入验证码")
def test_masking_only_replaces_and_a_second_pass_changes_nothing(text, previous):
    masked = mask(text, previous)
    assert re.fullmatch(".+".join(map(re.escape, masked.split(MASK))), text, re.DOTALL)
    assert mask(masked, previous) == masked


@seeded(200)
@given(SMALL_TALK, NAMED, PASSWORDS, AFTERWARDS, st.sampled_from([str, full_width]))
def test_a_named_password_never_survives(opening, name, password, ending, spelled):
    masked = mask(opening + name + spelled(password) + ending)
    assert masked.startswith(opening + name + MASK)
    assert not re.search(r"\d", masked.removeprefix(opening))


@seeded(150)
@given(SMALL_TALK, st.integers(3 * 10**15, 7 * 10**15 - 1), st.sampled_from(["", " ", "-", "."]), AFTERWARDS)
def test_a_card_number_never_survives_though_nothing_names_it(opening, number, gap, ending):
    card = gap.join(re.findall("....", str(number)))
    assert mask(opening + card + ending) == opening + MASK + ending


@seeded(50)
@given(PASSWORDS)
def test_the_answer_to_a_request_for_a_secret_never_survives(password):
    assert mask(password, "What is your password?") == MASK
