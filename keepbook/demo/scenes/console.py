"""Sample data for every page of the console, and a sign-in link for each role."""

from datetime import timedelta
from email.message import EmailMessage

from keepbook.demo.stage import Stage
from keepbook.output import out
from storage import clock
from storage.settings import settings

ORDER = 90

# These stay, and the support agent may quote them to anybody, so they say only what is true of every firm's console.
ARTICLES = {
    "Sample: downloading my data": "To get a copy of your memories, open My memories and choose Download my data.",
    "示例：删除一条记忆": "在“关于我的记忆”页面找到那条记忆，选择“忘记”即可删除。",
}
PRODUCTS = {
    "DEMO01": {"name": "Sample Bond Fund", "class": "bond", "risk_level": "R2", "lockup_months": 6},
    "DEMO02": {"name": "Sample Equity Fund", "class": "equity", "risk_level": "R4", "sector": "technology"},
}
# Days ago, and what was said then.
HISTORY = {
    200: [("user", "I'm an aggressive investor, and I like index funds.")],
    60: [
        ("user", "We're saving for a down payment on a flat."),
        ("assistant", "How long do you plan to stay invested?"),
        ("user", "I plan to stay invested for three years."),
    ],
    3: [
        ("user", "I have changed my mind: I'm a conservative investor now."),
        ("assistant", "Understood. Is there anything you would rather not hold?"),
        ("user", "我不碰股票，最多能接受10%的亏损。"),
    ],
}


def _history(stage: Stage, path: str) -> None:
    for days, turns in HISTORY.items():
        at = (clock.now() - timedelta(days=days)).isoformat()
        messages = [{"role": role, "content": content, "created_at": at} for role, content in turns]
        stage.finish(stage.call("POST", f"{path}/messages", {"conversation_id": f"visit-{days}", "messages": messages}))
    trades = [{"type": "trade", "product": code, "side": "buy", "amount": 50_000} for code in PRODUCTS]
    for event in ({"type": "assessment", "investor_type": "C3"}, *trades):
        stage.finish(stage.call("POST", f"{path}/events", event))


def _ask(stage: Stage, key: str, agent: str, words: str, customer: str) -> None:
    body = {"agent": agent, "conversation_id": f"console-{agent}", "input": words, "customer_id": customer}
    stage.finish(stage.call("POST", "/runs", body, key), key)


def _review(stage: Stage, own: str, customer: str) -> None:
    said = ("How do I download my data?", "I like gold.", "Please contact me by email.", "Can I speak to a person?")
    for words in said:
        _ask(stage, own, "support", words, customer)
    first = stage.call("GET", f"/customers/{customer}/memories?status=candidate")["items"][0]
    stage.call("POST", f"/customers/{customer}/memories/{first['id']}/confirm", key=own)


def _mail(stage: Stage, operator: str, customer: str) -> None:
    mail, today = EmailMessage(), clock.now().astimezone(settings().timezone)
    mail["From"], mail["Subject"] = "orders@example.com", f"申购申请（{customer}）"
    mail.set_content(
        f"业务类型：申购\n产品代码：DEMO01\n账号：A{today:%H%M%S}\n金额：壹佰万元整\n日期：{today:%Y-%m-%d}"
    )
    stage.finish(stage.call("POST", "/mail", bytes(mail), operator), operator)
    draft = {"recipient": "customer@example.com", "subject": "Your yearly review", "body": "It is due next month."}
    stage.call("POST", "/notifications", {**draft, "customer_id": customer}, operator)


def play(stage: Stage) -> None:
    stage.heading("The console, with sample data: each link works once, for 15 minutes")
    customer = stage.customer("sample")
    keys = {"customer": stage.key("customer", customer, issuer=stage.application)}
    for role in ("advisor", "risk", "operator", "admin"):
        keys[role] = stage.key("staff", f"demo-{role}", role)
        stage.call("PUT", f"/staff/demo-{role}/customers/{customer}", key=stage.admin)
    for title, content in ARTICLES.items():
        article = {"collection": "faq", "title": title, "content": content, "source": title}
        stage.finish(stage.call("POST", "/knowledge", article, stage.admin), stage.admin)
    with stage.offering(PRODUCTS):
        _history(stage, f"/customers/{customer}")
        _review(stage, keys["customer"], customer)
        _ask(stage, keys["advisor"], "advisor", "What suits this customer?", customer)
    _mail(stage, keys["operator"], customer)
    stage.call("POST", "/risk/alerts/scan", key=keys["risk"])
    for role, key in keys.items():
        out.print(f"  {role:<9} {stage.call('POST', '/console/links', key=key)['url']}", soft_wrap=True)
