"""What this process has counted. No label ever names a repository."""

from prometheus_client import Counter, Histogram

DELIVERIES = Counter("dejacrash_deliveries", "Webhook deliveries, by what became of them.", ["outcome"])
ANSWER_SECONDS = Histogram("dejacrash_webhook_seconds", "Time to answer a webhook delivery.")
JOBS = Counter("dejacrash_jobs", "Attempts at a job, by how they ended.", ["kind", "outcome"])
DECISIONS = Counter("dejacrash_decisions", "Looks at a thread, by what was decided.", ["decision"])
