from domain.projection import repair
from tasks.jobs import Job

JOBS = [
    Job("reconcile", repair.reconcile, every_seconds=60, queue="projection"),
    Job("prune-unwanted", repair.prune_unwanted, every_seconds=600, queue="profile"),
]
