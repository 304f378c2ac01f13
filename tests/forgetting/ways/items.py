from tests.support.api import C


def mem0_message(api, customer, word):
    body = {"user_id": customer, "messages": [{"role": "user", "content": f"My boat is called {word}."}]}
    api.finish(api.post(f"{api.url}/v3/memories/add/", body))


def mem0_metadata(api, customer, word):
    body = {"user_id": customer, "messages": [{"role": "user", "content": "Has a boat"}], "infer": False}
    api.finish(api.post(f"{api.url}/memories", {**body, "metadata": {"name": word}, "run_id": word}))


def store_item(api, customer, word):
    api.finish(api.put(f"{C(customer)}/items", {"namespace": [customer, word], "key": word, "value": {"boat": word}}))


WAYS = [mem0_message, mem0_metadata, store_item]
