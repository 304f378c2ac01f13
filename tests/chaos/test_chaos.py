"""`make chaos` draws 100 faults. Without `--faults`, each process is killed once."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sa

from tests.chaos.checker import Checker
from tests.chaos.faults import LEASE_SECONDS, Faults
from tests.chaos.load import Acknowledged, Client, insist
from tests.support.api import Api
from tests.support.stack import Stack
from tests.support.waiting import eventually

CLIENTS = 3


@pytest.fixture
def doomed(tmp_path):
    stack = Stack(tmp_path / "home", KEEPBOOK_LEASE_SECONDS=str(LEASE_SECONDS))
    stack.run("up", "--detach")
    yield stack
    stack.run("down")


def is_at_rest(api):
    time.sleep(0.5)
    status = insist(api, "GET", "/status")
    stores_are_up = all(store["status"] == "up" for store in status["stores"].values())
    return stores_are_up and status["queues"] and not any(queue["backlog"] for queue in status["queues"].values())


@pytest.mark.timeout(1800)
def test_under_faults_nothing_is_lost_doubled_brought_back_or_leaked(doomed, request):
    seed, env = request.config.getoption("--seed"), doomed.env()
    api = Api(env["KEEPBOOK_URL"], env["KEEPBOOK_ADMIN_KEY"])
    operator, record, stop, faults = api.staff("operator"), Acknowledged(), threading.Event(), Faults(doomed)
    plan = faults.plan(seed, request.config.getoption("--faults"))
    with closing(api.http):
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(Client(f"c{n}", seed, api, operator, record).run, stop) for n in range(CLIENTS)]
            try:
                for kind, name, pause in plan:
                    time.sleep(pause)
                    getattr(faults, kind)(name)
            finally:
                stop.set()
        for client in clients:
            client.result()
        eventually(lambda: is_at_rest(api), seconds=240)
        checker = Checker(doomed, api, operator)
        erased = sum(life.erased for life in record.lives)
        print(f"\n{len(plan)} faults; {len(record.lives)} customers, {erased} erased; {len(record.mails)} mails")
        assert checker.findings(record) == []
        assert 0 < erased < len(record.lives)

        # The checker can fail: it notices one piece of evidence counted twice.
        with sa.create_engine(env["KEEPBOOK_MYSQL_URL"], poolclass=sa.NullPool).begin() as ledger:
            ledger.exec_driver_sql("UPDATE memory_unit SET evidence_count = evidence_count + 1 LIMIT 1")
        assert len(checker.findings(record)) == 1
