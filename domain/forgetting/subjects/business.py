from domain.forgetting.subjects import Subject
from storage.ledger import business

# Holdings are business records and stay, but an erased customer is no longer drawn in the graph.
SUBJECT = Subject("business", erase=lambda tx, erasure: business.withhold_from_graph(tx, erasure.customer.id))
