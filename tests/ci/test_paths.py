import pytest

from bot.ci.paths import candidates, completed

TOP = {"lib", "include", "compiler", "third_party"}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("/ci/compiler/build/../lib/A.cpp", ["compiler/lib/A.cpp", "lib/A.cpp"]),
        ("D:\\a\\src\\lib\\A.cpp", ["lib/A.cpp"]),
        ("../../lib/A.cpp", ["lib/A.cpp"]),
        ("/usr/include/zlib.h", []),
        ("/src/third_party/llvm/lib/A.cpp", []),
    ],
)
def test_candidates_start_at_the_top_level_and_leave_out_other_peoples_code(file, expected):
    assert candidates(file, TOP, ["third_party/llvm"]) == expected


def test_bare_name_is_completed_only_where_one_file_fits():
    assert completed("A.cpp", ["lib/A.cpp", "lib/NotA.cpp"]) == "lib/A.cpp"
    assert completed("A.cpp", ["lib/A.cpp", "tools/A.cpp"]) is None
