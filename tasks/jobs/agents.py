from domain.agents import runs
from tasks.jobs import Job

JOBS = [Job("prune-runs", runs.prune, every_seconds=600, queue="profile")]
