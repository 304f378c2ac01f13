"""Mem0's own client, with only the host and key changed. Set KEEPBOOK_URL and KEEPBOOK_KEY. Then:

MEM0_TELEMETRY=False python examples/from_mem0.py [CUSTOMER]
"""

import os
import sys

from mem0 import MemoryClient

memory = MemoryClient(host=os.environ["KEEPBOOK_URL"], api_key=os.environ["KEEPBOOK_KEY"])

user = sys.argv[1] if len(sys.argv) > 1 else "alice"
memory.add("I'm allergic to peanuts.", user_id=user, metadata={"topic": "health"})
memory.add("I cycle to work.", user_id=user)
for found in memory.search("What food should they avoid?", filters={"user_id": user}, top_k=1)["results"]:
    print(found["memory"], found["metadata"])
