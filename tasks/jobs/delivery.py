from domain.delivery import upkeep
from tasks.jobs import Job

JOBS = [Job("prune", upkeep.prune, every_seconds=600, queue="profile")]
