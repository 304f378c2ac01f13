from domain.profile import building
from tasks.jobs import Job

JOBS = [Job("expire assessments", building.expire_assessments, every_seconds=60, queue="profile")]
