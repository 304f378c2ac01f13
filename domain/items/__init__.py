"""Notes with an address and data of their own: what Mem0's API and LangGraph's store are built on."""
