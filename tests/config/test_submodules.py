import pytest

from bot.config.submodules import submodules


def read(url):
    text = f'# Vendored.\r\n[submodule "llvm"]\r\n\tpath = third_party/llvm\r\n    url = {url}\r\n\tshallow\r\n'
    return submodules(text, "acme/compiler", "https://github.com")


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/llvm/llvm-project.git",
        "https://user@github.com/llvm/llvm-project/",
        "git@github.com:llvm/llvm-project.git",
        "ssh://git@github.com:22/llvm/llvm-project",
        "../../llvm/llvm-project.git",
    ],
)
def test_every_spelling_of_a_github_address_is_read(url):
    assert read(url) == {"third_party/llvm": "llvm/llvm-project"}


@pytest.mark.parametrize(
    "url", ["https://gitlab.com/llvm/llvm-project.git", "https://github.com.evil.example/a/b", "./local"]
)
def test_other_hosts_are_left_out(url):
    assert read(url) == {}
