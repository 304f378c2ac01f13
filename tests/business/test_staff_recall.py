from tests.support.api import C, unique


def test_staff_find_memories_of_their_own_customers_only(api):
    mine, also_mine, other = unique("a"), unique("b"), unique("c")
    for customer in (mine, also_mine, other):
        api.say(customer, "我喜欢黄金")
    found = api.staff("advisor", mine, also_mine).post("/recall", {"query": "黄金"})
    assert {hit["customer_id"] for hit in found["memories"]} == {mine, also_mine}
    assert (found["truncated"], found["degraded"]) == (False, [])
    for customer, reads in ((mine, 1), (other, 0)):
        trail = api.admin.get("/audit", customer=customer)["items"]
        assert [entry["action"] for entry in trail].count("recall.read") == reads
    assert api.staff("advisor").post("/recall", {"query": "黄金"})["memories"] == []


def test_it_says_what_it_cut_and_how_to_go_on(api):
    prefix = unique()
    customers = [f"{prefix}-{number:02}" for number in range(12)]
    for customer in customers:
        for name, value in (("drink", "Likes tea"), ("sport", "Sails" if customer == customers[0] else "Runs")):
            api.post(f"{C(customer)}/memories", {"key": f"note:{name}", "value": value})
    advisor = api.staff("advisor", *reversed(customers))
    first = advisor.post("/recall", {"query": "sails", "limit": 50})
    assert (first["customers"], first["cut"], len(first["memories"])) == (customers[:10], ["customers", "memories"], 10)
    assert (customers[0], "Sails") in [(hit["customer_id"], hit["value"]) for hit in first["memories"]]
    rest = advisor.post("/recall", {"after": first["next"]})
    assert (rest["customers"], rest["truncated"], len(rest["memories"])) == (customers[10:], False, 4)
