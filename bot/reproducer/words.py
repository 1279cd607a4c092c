"""The word lists of data/words.toml."""

from bot.model.knowledge import read_data

_DATA = read_data(__file__, "words")
WORDS: dict[str, frozenset[str]] = {name: frozenset(text.split()) for name, text in _DATA["lists"].items()}
TOOLCHAINS: list[dict[str, list[str]]] = _DATA["toolchains"]
