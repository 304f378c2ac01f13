from tests.access.matrix import Case, any_

ADMINS = any_("admin")


def new(w):
    return "/webhooks", {"url": w.api.receiver.url}


CASES = [
    Case("POST /api/v1/webhooks", ADMINS, new),
    Case("GET /api/v1/webhooks", ADMINS, lambda w: ("/webhooks", None)),
    Case("DELETE /api/v1/webhooks/<webhook>", ADMINS, lambda w: (f"/webhooks/{w.api.admin.post(*new(w))['id']}", None)),
]
