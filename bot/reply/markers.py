"""The hidden first lines by which the bot finds its own words again. Released markers must be recognised for good."""

REPLY = "<!-- dejacrash:reply:v1 -->"


def answer(order: str) -> str:
    return f"<!-- dejacrash:answer:v1 {order} -->"


def filed(origin: str) -> str:
    return f"<!-- dejacrash:filed:v1 {origin} -->"
