"""The ledger held against what was acknowledged, and the projections against the ledger."""

import itertools
from contextlib import closing
from urllib.parse import urlsplit

import neo4j
import redis
import sqlalchemy as sa
from pymilvus import MilvusClient

from tests.support.api import C


class Checker:
    """It reads the stores with clients of its own. Each check yields what is wrong."""

    def __init__(self, stack, api, operator):
        self.stack, self.api, self.operator, self.env = stack, api, operator, stack.env()

    def sql(self, statement):
        engine = sa.create_engine(self.env["KEEPBOOK_MYSQL_URL"], poolclass=sa.NullPool)
        with engine.connect() as connection:
            return [tuple(row) for row in connection.exec_driver_sql(statement)]

    def findings(self, record):
        kept = [life for life in record.lives if not life.erased]
        return [
            *record.leaks,
            *self.receipts(record.receipts),
            *(finding for life in kept for finding in self.remembered(life)),
            *self.mail(record.mails),
            *self.forgotten([life for life in record.lives if life.erased]),
            *self.logs(record.lives),
            *self.milvus(),
            *self.graph(),
        ]

    def receipts(self, ids):
        yield from (f"receipt {id} is {s}" for id in ids if (s := self.api.get(f"/receipts/{id}")["status"]) != "done")

    def remembered(self, life):
        def transcript(name):
            return self.api.get(f"{C(life.customer)}/conversations/{name}/messages")["items"]

        history = sorted(self.api.memories(life.customer, status="all"), key=lambda memory: memory["version"])
        versions = [(value, len(list(run))) for value, run in itertools.groupby(life.values)]
        for what, found, expected in (
            ("messages", [m["content"] for m in transcript("chat")], [m["content"] for m in life.messages]),
            ("versions", [(m["value"], m["evidence_count"]) for m in history], versions),
            ("profile", self.api.profile(life.customer)["fields"], {"risk_level": life.values[-1]}),
            ("runs", [self.api.get(f"/runs/{id}")["status"] for id in life.runs], ["succeeded"]),
            ("answers", [m["role"] for m in transcript("help")], ["user", "assistant"]),
        ):
            if found != expected:
                yield f"{life.customer}: {what} are {found}, not {expected}"

    def mail(self, subjects):
        if (stored := self.sql("SELECT COUNT(*) FROM mails")[0][0]) != len(subjects):
            yield f"{stored} mails are stored, of {len(subjects)}"
        for id, subject in subjects.items():
            if (mail := self.operator.get(f"/mail/{id}"))["subject"] != subject or "申购" not in mail["text"]:
                yield f"mail {id} was not read"

    def forgotten(self, lives):
        tables = [name for name, kind in self.sql("SHOW FULL TABLES") if kind == "BASE TABLE"]
        places = {name: repr(self.sql(f"SELECT * FROM `{name}`")) for name in tables}
        with redis.Redis.from_url(self.env["KEEPBOOK_REDIS_URL"]) as client:
            places["redis"] = repr([client.get(key) for key in client.scan_iter(_type="string")])
        for life in lives:
            yield from (f"{life.customer} is still in {place}" for place, text in places.items() if life.word in text)
            if self.api.memories(life.customer, status="all"):
                yield f"{life.customer} has memories again"

    def logs(self, lives):
        for path in (self.stack.home / "logs").iterdir():
            text = path.read_text(errors="replace")
            yield from (f"{life.customer}'s words are in {path.name}" for life in lives if life.word in text)

    def milvus(self):
        wanted = set(self.sql("SELECT id, customer_id FROM memory_unit WHERE status = 'active'"))
        with closing(MilvusClient(self.env["KEEPBOOK_MILVUS_URL"])) as client:
            client.load_collection("user_long_term_memory_v1")
            rows = client.query("user_long_term_memory_v1", filter="owner > 0", output_fields=["owner"])
        yield from (
            f"Milvus and the ledger differ on {pair}" for pair in wanted ^ {(r["id"], r["owner"]) for r in rows}
        )

    def graph(self):
        wanted = {id for (id,) in self.sql("SELECT customer_id FROM memory_unit WHERE status = 'active'")}
        url = urlsplit(self.env["KEEPBOOK_NEO4J_URL"])
        with neo4j.GraphDatabase.driver(
            f"bolt://{url.hostname}:{url.port}", auth=(url.username, url.password)
        ) as driver:
            edges = driver.execute_query("MATCH (c:Customer)-[:PREFERS]->() RETURN c.id").records
        if (found := sorted(edge[0] for edge in edges)) != sorted(wanted):
            yield f"Neo4j and the ledger differ on {wanted ^ set(found)}"
