import pytest

from bot.sources.decoding import as_utf8

TEXT = "größe 構築 🐛\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("size", [1, 3, 100])
def test_byte_order_mark_decides_however_the_bytes_arrive(encoding, size):
    data = f"\ufeff{TEXT}".encode(encoding)
    assert b"".join(as_utf8(data[at : at + size] for at in range(0, len(data), size))) == TEXT.encode()


def test_utf8_is_not_copied():
    chunks = [b"first chunk", b"second \xff chunk"]
    assert all(ours is theirs for ours, theirs in zip(as_utf8(chunks), chunks, strict=True))
