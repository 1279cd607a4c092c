"""The hidden first lines by which the bot finds its own words again. Released markers must be recognised for good."""

REPLY = "<!-- dejacrash:reply:v1 -->"
CHECK_NAME = "dejacrash"


def answer(key: str) -> str:
    return f"<!-- dejacrash:answer:v1 {key} -->"


def filed(origin: str) -> str:
    return f"<!-- dejacrash:filed:v1 {origin} -->"
