import pytest

from bot.model.secrets import redact, without_home

SECRET = "Zq8" * 12


@pytest.mark.parametrize(
    "form",
    [
        "token ghp_{}",
        "github_pat_11A_{}",
        "ghs_4242_eyJhbGciOi.{}.c2ln",
        "https://blob.example/log.txt?sv=1&sig={}%3D&se=2",
        "https://s3.example/a?X-Amz-Signature={}",
        "postgresql://bot:{}@db/bot",
        "Authorization: Bearer {}",
        "NPM_TOKEN={} make",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\n{} and it was cut here",
    ],
)
def test_credentials_are_taken_out(form):
    assert SECRET not in redact(form.format(SECRET))


@pytest.mark.parametrize(
    "text", ["clang::Token::is(tok::eof)", "kind == TOKEN_SECRET", "task-runner-with-a-very-long-name-indeed-9"]
)
def test_a_compilers_own_words_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "home", ["/home/ada", "/Users/ada", "/root", "/usr/local/google/home/ada", "C:\\Users\\Ada L", "/mnt/c/Users/ada"]
)
def test_home_directory_becomes_a_tilde(home):
    assert without_home(f"in {home}/src/a.cpp") == "in ~/src/a.cpp"
