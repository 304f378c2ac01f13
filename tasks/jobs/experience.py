from domain.experience import cases
from tasks.jobs import Job

JOBS = [Job("drop-unreviewed-cases", cases.drop_unreviewed, every_seconds=3600, queue="profile")]
