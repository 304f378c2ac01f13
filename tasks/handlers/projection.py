from domain.delivery import events
from domain.projection import graph, vectors
from domain.projection.events import GRAPH_SYNC_REQUESTED
from tasks.handlers import Handler

HANDLERS = [
    Handler(events.VECTOR_SYNC_REQUESTED, vectors.sync, batch=20),
    Handler(GRAPH_SYNC_REQUESTED, graph.sync, batch=100),
]
