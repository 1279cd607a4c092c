"""The hidden first lines by which the bot finds its own words again. Released markers must be recognised for good."""

import hashlib

REPLY = "<!-- dejacrash:reply:v1 -->"
REMINDER = "<!-- dejacrash:reminder:v1 -->"
CHECK_NAME = "dejacrash"
DIGEST = "<!-- dejacrash:digest:v1 "
DIGEST_TITLE = "Weekly digest from dejacrash"


def answer(key: str) -> str:
    return f"<!-- dejacrash:answer:v1 {key} -->"


def digest(week: str) -> str:
    return f"{DIGEST}{week} -->"


def filed(origin: str) -> str:
    return f"<!-- dejacrash:filed:v1 {origin} -->"


def refused(actor: str) -> str:
    """Follows the marker of an answer that holds nothing but errors."""
    return f"<!-- dejacrash:refused:v1 {hashlib.sha256(actor.encode()).hexdigest()[:12]} -->"
