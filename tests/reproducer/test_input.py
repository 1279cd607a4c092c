"""What counts as the input of a reproducer."""

import pytest

from tests.reproducer.reports import ASSERTION, OVERFLOW, audited, fenced

UPLOADS = "https://github.com/user-attachments/files/1234"


@pytest.mark.parametrize(
    "text",
    [
        fenced("int x = 1 / 0", "c"),
        fenced("a,b\n1,\n,2"),
        fenced('{"depth": [[[[]]]]}', "json"),
        "~~~\nfn f() {}\n~~~",
        "The file:\n\n    [server]\n    port: 0\n    name: x\n",
        "<details><summary>reduced.ll</summary>\n\n" + fenced("define void @f() {\n  ret void\n}") + "\n</details>",
        "<pre>\nstruct S;\nS s;\n</pre>",
        "The program\n\nfunc.func @f(%a: i32) {\n  return\n}\n\nfails.",
        "import quill\nquill.parse(b'')",
        "`int main() { return *(int *)0; }` is enough.",
        "It dies on `SELECT max(NULL) OVER ();` for me.",
        fenced("$ cat > a.txt <<'EOF'\nhello\nEOF\n$ quill a.txt", "console"),
        fenced("$ cat a.txt\nhello\n$ quill a.txt\n" + OVERFLOW),
        fenced("$ printf '\\xff\\xfe' | quill -"),
        fenced("echo AAEC | base64 -d > a.bin\nquill a.bin", "sh"),
        fenced("$ xxd a.bin\n00000000: 4749 4638 3961  GIF89a"),
        fenced(">>> import quill\n>>> quill.parse('')\n" + OVERFLOW),
        fenced("#include <quill.h>\nint main() {\n  quill_parse(0);\n}\n\n" + OVERFLOW),
        "Here is the input and what it prints:\n" + fenced("a = [1, 2]\nb = a[3]"),
        "A minimal example, with the workaround commented out:\n" + fenced("quill.parse('')", "python"),
        "This gives the wrong output and then aborts:\n" + fenced("let a = [];\na.length = -1;"),
        "With this file I get a crash:\n" + fenced("title\n====="),
        "A file containing only `(*` is enough.",
        "The whole file is one line:\n\n`let x = (((`",
        "base64 of the file: `R0lGODlhAQABAAAAACH5BAEK`",
        "It happens with an empty file.",
        fenced("quill> select 1 / 0;\n" + OVERFLOW),
        "This image does it:\n\n![bad](https://github.com/user-attachments/assets/0a1b)",
        "https://godbolt.org/z/abc123",
        "[playground](https://play.rust-lang.org/?version=nightly&gist=0a1b)",
        f"[crash-1.txt]({UPLOADS}/crash-1.txt)",
        f"[model.onnx.txt]({UPLOADS}/model.onnx.txt)",
        "crash log: https://gist.github.com/ann/1a\nrepro: https://gist.github.com/ann/2b",
        "The IR: https://gist.github.com/ann/1a, and the stack trace: https://gist.github.com/ann/2b",
        "## PoC\nhttps://github.com/ann/findings/blob/main/quill/22",
        "MLIR file: https://storage.example.org/shared/big.mlir",
        "Reproducer: https://github.com/ann/quill-bug",
        '`quill -e "1 / 0"`',
        "$ quill --width 0 --selftest",
        "$ ./build/quill bench --threads 8",
        "Run `ctest -R reader`.",
        "$ go test -race ./store/...",
        "$ cargo test --release parse_empty",
        "$ pytest tests/test_reader.py::test_empty",
        "$ ./unit_tests --gtest_filter=Reader.Empty",
        "$ quill tests/data/empty.ql",
        "The mesh:\n\nv 0 0 0\nf 1 1 -2",
        "### Test case\n`[].concat(null)`",
        "Evaluating `pad(2**31)` is enough.",
        "a.csv is a single comma.",
        "Here a.db is a file of zeros.",
        '<svg width="0"><g/></svg>',
        "### Input\n\n)(",
        "This input prints the error:\n" + fenced("open cash\npad cash"),
        "It dies on [my project](https://github.com/ann/notes/tree/0a1b2c3).",
        '$ docker run ghcr.io/acme/quill:3.1.0 eval "1 % 0"',
        "Create the image with `convert -size 1x1 xc:red a.png`.",
        "It is here: https://example.org/~ann/tiny.tga",
        "`curl -X PUT http://localhost:8080/`",
        "$ java -jar quill.jar --query 'x / 0'",
        'I called `frob eval "1 << 70"`.',
        "These two lines are enough to get the error:\n" + fenced("rule a: b\nrule b: a"),
        "It dies on this scene. The farm keeps no log.\n" + fenced("camera up\nsphere big"),
        "Take a file holding a single quote.",
    ],
)
def test_input_is_given(text):
    assert "input" not in audited(f"{text}\n\n{fenced(OVERFLOW)}").missing


@pytest.mark.parametrize(
    "text",
    [
        "It crashes on my model (which I cannot share);\nsorry about that;",
        fenced(ASSERTION, "cpp"),
        fenced("Loading scene\nReading 12 meshes\n" + ASSERTION),
        fenced("# Add a code block here, if required", "python"),
        "### Code\n" + fenced("<code>", "Rust") + "\n### Meta\n" + fenced("<version>"),
        "### Input\n" + fenced("_No response_", "shell"),
        "<!-- For example:\n" + fenced("int main() {}", "c") + "\n-->",
        fenced("quill --strict doc.ql", "sh"),
        fenced("git clone https://example.org/quill\ncd quill\n./configure\nmake\n./quill poc"),
        fenced("CC=clang CFLAGS=-fsanitize=address cmake ..\nninja"),
        "The input file is `secret.ql`.",
        fenced(">>> quill.__version__\n'2.0.1'"),
        fenced('[dependencies]\nquill = "0.4.1"', "toml"),
        "$ ./quill $POC",
        "$ quill --strict < doc",
        "$ cat doc.ql | quill --strict",
        "$ ./a.out",
        "$ ./my_app --threads 8",
        "$ python train.py --epochs 3",
        "$ pytest -q test_mine.py",
        "$ cargo run --release",
        "$ quill /home/ann/tests/mine.ql",
        "Log:\n" + fenced("opening the store\nreplaying 12 records"),
        fenced("2026-01-02 10:00:01 INFO start\n2026-01-02 10:00:02 WARN slow disk"),
        "### Environment\n" + fenced("OS: Debian\nShell: zsh\nTerminal: kitty", "yaml"),
        fenced("numpy==2.1.0\nquill==1.0.0"),
        "I think the bug is here:\n" + fenced("if (size > 0)\n  read(buffer, size + 1);", "cpp"),
        "Looking at the source:\n" + fenced("for (i = 0; i <= n; i++)\n  sum += data[i];", "c"),
        "This helps:\n" + fenced("-  a[n];\n+  a[n - 1];", "diff"),
        "The doubled `if (p) { free(p); }` in the reader is the root cause.",
        f"[poc.zip]({UPLOADS}/poc.zip)",
        f"[asan.log]({UPLOADS}/asan.log) and [backtrace.txt]({UPLOADS}/backtrace.txt)",
        "![screenshot](https://github.com/user-attachments/assets/0a1b)",
        "Full log: https://gist.github.com/ann/1a",
        "I have no reproducer, but see https://github.com/acme/quill/issues/12",
        "Please add a minimal example (https://stackoverflow.com/help/minimal-reproducible-example).",
        "I cannot share the input. Our product is https://example.org/products/viewer",
        "- [x] I have included a minimal reproducer",
        'Traceback (most recent call last):\n  File "a.py", line 1, in f\n    x = g(1)\n'
        '  File "a.py", line 5, in g\n    y = h(x)\nValueError: no',
        "`curl -d @body.json http://localhost:8080/`",
        "It dies when calling `flush()`.",
        "I think `Page::flush()` should check `size == 0` first.",
        "### Input\n\n_No response_",
        "Options:\n" + fenced("-DQUILL_GPU=ON -DCMAKE_BUILD_TYPE=Debug"),
        "$ quill bench --threads 8\n\nI cannot share the project that it runs in.",
        "Counters:\n\nrows 10 20",
        fenced('{"app_name":"viewer","bug_type":"309"}\n{\n"threads": [{\n}]\n}', "json"),
        "`quill serve` dies. I am not allowed to publish the project.",
        "`F/libc: Fatal signal 6 (SIGABRT), code -1 (SI_QUEUE)`",
        fenced('[dependencies]\nserde = "1"\ntokio = "1"', "toml"),
        fenced("quill version 6.1.1 Copyright (c) 2000-2023 Quill"),
    ],
)
def test_input_is_missing(text):
    assert "input" in audited(f"{text}\n\n{fenced(OVERFLOW)}").missing


def test_the_file_that_the_command_reads_may_be_attached_compressed():
    result = audited(f"`quill doc.ql`\n\n[doc.ql.gz]({UPLOADS}/doc.ql.gz)\n{fenced(OVERFLOW)}")
    assert (result.unsure, result.archives, result.relies_on_archive) == (("input",), ("doc.ql.gz",), True)


def test_anyone_may_post_the_input_later():
    assert "input" not in audited(fenced(OVERFLOW), "Thanks.", "Reduced:\n" + fenced("a = (", "text")).missing


def test_an_archive_is_named_and_relied_on():
    result = audited(f"See [my scans.zip]({UPLOADS}/my.scans.zip)\n{fenced(OVERFLOW)}")
    assert (result.archives, result.relies_on_archive) == (("my.scans.zip",), True)


def test_steps_that_use_an_archive_rely_on_it_until_its_contents_are_posted():
    body = f"{fenced('a = (', 'ql')}\n`quill a.ql`, version 1.2.3\n\nDownload case.tar.gz and run go.sh.\n{OVERFLOW}"
    result = audited(body)
    assert (result.missing, result.archives, result.relies_on_archive) == ((), ("case.tar.gz",), True)
    assert not audited(body, "Inline:\n" + fenced("a = ((", "ql")).relies_on_archive


def test_an_archive_beside_the_inline_input_is_not_relied_on():
    assert not audited(f"{fenced('a = (', 'ql')}\nAlso in case.zip.\n{OVERFLOW}").relies_on_archive


@pytest.mark.parametrize("text", ["built from quill-1.2.0.tar.gz", "see logs.zip", "`left.zip(right)`", "a .zip file"])
def test_releases_logs_and_calls_are_not_archives(text):
    assert audited(f"{text}\n{OVERFLOW}").archives == ()
