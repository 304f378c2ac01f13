"""Beat's schedule, made from the jobs in `tasks.jobs`."""

from typing import Any

from tasks.jobs import jobs


def schedule() -> dict[str, dict[str, Any]]:
    return {
        job.name: {
            "task": "keepbook.job",
            "args": [job.name],
            "schedule": job.every_seconds,
            # A job that waited past its next turn is dropped, so that a stopped queue does not replay them all.
            "options": {"queue": job.queue, "expires": job.every_seconds},
        }
        for job in jobs().values()
    }
