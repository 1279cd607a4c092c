import pytest

from bot.model.reference import Reference, parse_reference


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#12", Reference(number=12)),
        ("GH-12", Reference(number=12)),
        ("llvm/llvm-project#12", Reference("llvm/llvm-project", 12)),
        ("https://github.com/a/b/issues/12#issuecomment-5", Reference("a/b", 12)),
        ("https://redirect.github.com/a/b/pull/12/files", Reference("a/b", 12)),
        ("https://github.com/a/b/commit/ABCDEF1", Reference("a/b", commit="abcdef1")),
        (
            "https://github.com.evil.example/a/b/issues/12",
            Reference(url="https://github.com.evil.example/a/b/issues/12"),
        ),
        ("http://bugs.example/1", None),
        ("#0", None),
        ("#99999999999", None),
    ],
)
def test_reference_is_read_and_reads_the_same_once_stored(text, expected):
    assert parse_reference(text) == expected
    assert expected is None or parse_reference(str(expected)) == expected


def test_own_repository_is_dropped_whatever_its_case():
    assert Reference("Acme/Compiler", 3).seen_from("acme/compiler") == Reference(number=3)
