from domain.risk import scan
from storage.settings.risk import risk_settings
from tasks.jobs import Job

JOBS = [Job(scan.NAME, scan.scheduled, every_seconds=60 * risk_settings().risk_scan_minutes, queue="profile")]
