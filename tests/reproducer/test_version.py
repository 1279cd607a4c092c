"""Which versions are the failing project's, and which are sure enough to ask GitHub about."""

import pytest

from tests.reproducer.reports import CLANG_CRASH, CPYTHON_CRASH, OVERFLOW, RUSTC_CRASH, audited, fenced

COMMIT = "3e7d0b52c9a14f68d07be21a5c4f90d8e6b1a273"


@pytest.mark.parametrize("project", [None, "quill"])
@pytest.mark.parametrize(
    ("text", "versions"),
    [
        ("Version: 3.1.0", ("3.1.0",)),
        ("**Quill version**: v3.1", ("3.1",)),
        ("### Version\n\n3.1.0\n\n### Python version\n\n3.12.1", ("3.1.0",)),
        ("### What version of Quill are you using?\n\n3.1.0-rc1", ("3.1.0-rc1",)),
        ("### Environment\n- OS: Ubuntu 24.04\n- Compiler: gcc 13.2.0\n- Quill: 3.1.0", ("3.1.0",)),
        ("| OS | Debian 12.5 |\n| quill | 3.1.0 |", ("3.1.0",)),
        ("Ubuntu 22.04.3, gcc 11.4.0, libquill 3.1.0", ("3.1.0",)),
        ("quill 3.1.0 on Ubuntu 22.04 with clang 17.0.6", ("3.1.0",)),
        ("On Ubuntu 22.04 with quill 3.1.0.", ("3.1.0",)),
        ("Installed quill-3.1.0 from source.", ("3.1.0",)),
        ("`pip install quill==3.1.0`", ("3.1.0",)),
        ("I use version 3.1.0 of quill.", ("3.1.0",)),
        ("quill 3.0.2 works, but quill 3.1.0 crashes.", ("3.1.0",)),
        ("quill 3.1.0 does not work.", ("3.1.0",)),
        ("I was working with quill 3.1.0.", ("3.1.0",)),
        (fenced("$ quill --version\n3.1.0"), ("3.1.0",)),
        (fenced("$ quill --version\nquill 3.1.0 (e19c4b7 2026-01-12)\n$ gcc --version\n13.2.0"), ("e19c4b7", "3.1.0")),
        (fenced("numpy 2.1.3\nrich 13.0.1\nquill 3.1.0\nsix 1.16.0"), ("3.1.0",)),
        (f"Version information\n\n{COMMIT}", (COMMIT,)),
        (fenced(">>> quill.__version__\n'3.1.0'"), ("3.1.0",)),
        (fenced("Name: quill\nVersion: 3.1.0\nHome-page: none"), ("3.1.0",)),
        ("At commit 91f3ac07be.", ("91f3ac07be",)),
        ("Debian 12, quill (master 627c8a9)", ("627c8a9",)),
        (f"Built from https://github.com/acme/quill/commit/{COMMIT}", (COMMIT,)),
        (f"$ git checkout {COMMIT}", (COMMIT,)),
        (fenced(f"$ git rev-parse HEAD\n{COMMIT}"), (COMMIT,)),
        ("quill v3.1.0-14-g1a2b3c4", ("1a2b3c4",)),
        (f"quill 3.1.0. Bisected to {COMMIT}.", ("3.1.0",)),
    ],
)
def test_own_version_is_found(text, versions, project):
    result = audited(f"{text}\n\n{fenced(OVERFLOW)}", project=project)
    assert ("version" in result.missing, result.versions) == (False, versions)


@pytest.mark.parametrize(
    "text",
    [
        "quill 4.0.0git",
        "From quill_3.1.0-1_amd64.deb",
        "Version: 4.0.dev212",
        f"Bisected to {COMMIT}.",
        "A regression since 3.1.0.",
        "It happens with 3.1.0.",
        "Wir benutzen 3.1.0.",
        "Our quill plug-in takes Frobnicator 4.1.1 down.",
        "### Version\n\nSeen on b77 too.",
        "Input:\n" + fenced('ident = "quill version 2.0.0"\nx = f(1)', "ql"),
        "### Version\n\nnightly 2026-01-12",
        "### Build\n\nr2871",
    ],
)
def test_doubtful_version_is_not_asked_for_and_not_relied_on(text):
    result = audited(f"{text}\n\n{fenced(OVERFLOW)}")
    assert ("version" in result.missing, result.versions) == (False, ())


@pytest.mark.parametrize(
    "text",
    [
        "Version: latest",
        "### Version\n\nmain\n\n### Operating system\n\n24.04",
        "### Version\n\n_No response_\n\n### Go version\n\n1.22.3",
        "### Compiler and version\n\n13.2.0",
        "<!-- Version: 1.2.3 -->",
        "Ubuntu 22.04.3 LTS, kernel 6.8.0-31-generic, glibc 2.39, macOS Sonoma 14.4.1, Windows 11 (10.0.22631)",
        "gcc (Ubuntu 13.2.0-4ubuntu3) 13.2.0",
        f"clang version 18.1.8 (https://github.com/llvm/llvm-project {COMMIT})",
        "Apple clang version 15.0.0 (clang-1500.3.9.4)",
        "go version go1.22.3 linux/amd64",
        "rustc 1.79.0 (129f3b996 2024-06-10)",
        fenced(f"rustc 1.79.0\nbinary: rustc\ncommit-hash: {COMMIT}\nrelease: 1.79.0"),
        'openjdk version "21.0.4" 2024-07-16',
        "Python 3.12.4 (main, Jun  6 2024) [GCC 13.2.0], numpy 2.1.3",
        "Visual Studio 2022 17.9.6, CUDA 12.4, driver 550.54.14",
        "Linux box 6.8.0-31-generic #31-Ubuntu SMP",
        "Linked against libfrob 1.6.43.",
        fenced("rich 13.0.1\nsix 1.16.0\nattrs 23.1.0"),
        fenced("   Compiling mine v0.1.0 (/home/ann/mine)"),
        "Reproducer at https://gist.github.com/ann/0123456789abcdef0123456789abcdef",
        "quill version: latest, with frob 1.5.5",
        "- Version [e.g. 1.2.3]",
        "### Versions\n" + fenced("GCC version: 11.4.0\nBogoMIPS: 4999.99"),
        "It worked in 3.0.2.",
        "Could you try 3.2.0?",
        "It dies in 2.5 seconds on a 1.5 GB file from 192.168.1.20 or 10.0.0.1, with --scale=1.0, on 24.12.2025.",
        "The file is PDF 1.7, see section 7.5.8 of the standard.",
        f"See https://github.com/acme/quill/blob/{COMMIT}/lib/reader.cpp#L52",
        f"The file's sha1 is {COMMIT}, its name crash-{COMMIT}.",
        f"(BuildId: {COMMIT})",
        fenced('{"version": "1.0.0", "scale": 1.5}', "json"),
        "- [x] I use the latest version (3.1.0 or newer)",
        "It dies with 1.2 million rows.",
        "Run in docker.io/library/ubuntu:22.04.4",
        "It is in libquill-4e7c5e5c.so.",
    ],
)
def test_other_numbers_are_not_the_version(text):
    assert "version" in audited(f"{text}\n\n{fenced(OVERFLOW)}").missing


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        (f"{CLANG_CRASH}\nUbuntu clang version 18.1.3 (1ubuntu1)\ngcc 13.2.0", ("18.1.3",)),
        (f"{CLANG_CRASH}\nclang version 21.0.0git (https://github.com/llvm/llvm-project.git {COMMIT})", (COMMIT,)),
        (f"{CLANG_CRASH}\nSeen with clang-19.", ()),
        (f"{CLANG_CRASH}\nApple clang version 15.0.0", ()),
        (fenced(f"rustc 1.79.0\ncommit-hash: {COMMIT}\nLLVM version: 18.1.7") + f"\n{RUSTC_CRASH}", (COMMIT, "1.79.0")),
        (f"{RUSTC_CRASH}\nnote: rustc 1.79.0 (129f3b996 2024-06-10) running on x86_64", ("129f3b996", "1.79.0")),
        (f"{CPYTHON_CRASH}\nPython 3.13.1 (main, Dec  3 2024) [GCC 13.2.0]", ("3.13.1",)),
        (f"{CPYTHON_CRASH}\nPython 3.14.0a6+ (heads/main:0a1b2c3d4e, Mar 17 2025) [Clang 18.1.3]", ("0a1b2c3d4e",)),
        (f"{CPYTHON_CRASH}\n### CPython versions tested on:\n\n3.12", ()),
    ],
)
def test_a_toolchains_version_counts_when_the_toolchain_failed(text, versions):
    result = audited(text)
    assert ("version" in result.missing, result.versions) == (False, versions)


@pytest.mark.parametrize(
    "text",
    [
        "Since 4f1a9c2e77b0 it crashes.",
        "Tip of tree (e4d909c290d0).",
        "$ docker run ghcr.io/acme/quill:3.1.0 -c 'SELECT f(1);'",
        "The server is quill/3.1.0",
        "Installed from quill-3.1.0-cp312-cp312-manylinux_2_28_x86_64.whl",
        "Mit Version 3.1.0 stürzt quill ab.",
        "Quill Viewer 3.1.0",
        fenced("$ quill\nQuill shell v3.1.0\nquill> SELECT f(1);"),
        fenced("import quill\nprint(quill.__version__)  # 3.1.0\nquill.f(1)", "python"),
    ],
)
def test_a_version_is_found_wherever_it_is_printed(text):
    assert "version" not in audited(f"{text}\n\n{fenced(OVERFLOW)}").missing


@pytest.mark.parametrize(
    "text",
    [
        "thread 'main' panicked at /home/ann/.cargo/registry/src/index/quill-3.1.0/src/bits.rs:19:5:\nno bits",
        "java.lang.IllegalStateException: shut\n\tat io.quill.Rows.next(Rows.java:10) ~[quill-jdbc-3.1.0.jar:3.1.0]",
    ],
)
def test_a_package_in_the_failure_gives_the_version_unless_it_is_anothers(text):
    assert ["version" in audited(text, project=it).missing for it in (None, "quill", "frob")] == [False, False, True]


def test_the_repositorys_name_decides_whose_version_it_is():
    text = f"Python 3.13.1\n{CPYTHON_CRASH}"
    assert audited(text, project="cpython").versions == ("3.13.1",)
    assert audited(text, project="quill").versions == ()


def test_a_tool_of_the_project_may_have_another_name_than_its_repository():
    assert audited(f"{OVERFLOW}\n\nVersion: quill-opt 3.1.0", project="compiler").versions == ("3.1.0",)


def test_a_name_that_no_frame_has_is_not_relied_on():
    text = "$ frob-opt a.ir\nLLVM ERROR: out of registers\n\nVersion: frob-opt 3.1.0"
    result = audited(text, project="compiler")
    assert (result.unsure, result.versions) == (("version",), ())


def test_a_librarys_version_counts_when_the_failure_is_in_it():
    text = f"numpy 2.1.3\n\n{fenced(OVERFLOW)}"
    assert ["version" in audited(it).missing for it in (text, text.replace("quill", "numpy"))] == [True, False]


def test_a_packages_folder_shows_its_version():
    assert audited(OVERFLOW.replace("/src/quill/", "/usr/src/debug/quill-3.1.0/"), project="quill").versions == (
        "3.1.0",
    )


def test_the_reporters_version_comes_before_those_of_later_comments():
    assert audited(f"quill 3.1.0\n{OVERFLOW}", f"Same at commit {COMMIT}.").versions == ("3.1.0",)
    assert audited(OVERFLOW, "Fixed in quill 3.2.0.", "I have quill 3.1.0.").versions == ("3.1.0",)


def test_a_nightlys_date_in_a_fence_is_not_relied_on():
    assert audited(fenced(f"$ cargo +nightly-2025-01-02 build\n{OVERFLOW}")).versions == ()


@pytest.mark.parametrize("text", ["I tried it against quill 2.5.0.", "All worked until I moved to quill 2.5.0."])
def test_words_about_other_versions_do_not_hide_the_one_that_fails(text):
    assert "version" not in audited(f"{text}\n\n{fenced(OVERFLOW)}").missing


def test_any_name_may_be_the_projects_where_the_failure_names_none():
    session = "$ frob -V\nfrob 0.22.0\n$ echo a | frob\nthread 'main' panicked at src/cols.rs:7:4:\nno width"
    assert audited(fenced(session)).missing == ()
