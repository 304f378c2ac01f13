from domain.forgetting import purging
from domain.memory import episodes, expiry
from tasks.jobs import Job

JOBS = [
    Job("episodes", episodes.cut, every_seconds=60, queue="extraction"),
    Job("expiry", expiry.expire, every_seconds=60, queue="profile"),
    Job("purge", purging.purge, every_seconds=60, queue="projection"),
]
