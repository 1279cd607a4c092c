from bot.ci.diffs import added_lines, added_text

PATCH = "@@ -1,3 +1,3 @@\n keep\n-old\n+new\n keep\n@@ -40 +40,2 @@ void f()\n+one\n+two\n\\ No newline at end of file"


def test_added_lines_have_their_numbers_in_the_new_file():
    assert list(added_lines(PATCH)) == [(2, "new"), (40, "one"), (41, "two")]


def test_lines_that_are_apart_in_the_file_stay_apart():
    assert added_text(PATCH) == "new\n\none\ntwo"
