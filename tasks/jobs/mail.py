from domain.mail import fetching, sending
from storage.settings.mail import mail_settings
from tasks.jobs import Job

JOBS = [
    Job("mail-fetch", fetching.fetch_all, every_seconds=mail_settings().mail_poll_seconds, queue="mail"),
    Job("mail-send", sending.send_due, every_seconds=mail_settings().mail_poll_seconds, queue="mail"),
]
