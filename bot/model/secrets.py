"""Takes credentials and home directories out of a text before it is stored, logged or shown."""

from __future__ import annotations

import re
from dataclasses import replace

from bot.model.failure import Failure, Frame, Stack

_HIDDEN = "[redacted]"
# Each pattern's one group is the part to keep.
_SECRETS = [
    re.compile(pattern)
    for pattern in (
        r"()-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|\Z)",
        r"()(?:gh[pousr]_|github_pat_)[\w.-]{20,}",  # GitHub's tokens have no fixed length.
        r"()\beyJ[\w-]{10,2000}+\.[\w-]{10,}+\.[\w-]{10,}",  # JSON Web Tokens.
        r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS.
        r"()\b(?:xox[abprs]-|glpat-|pypi-|hf_|npm_|sk-|AIza)(?=[\w-]{0,60}\d)[\w-]{30,}",  # Other vendors' prefixes.
        r"(?i)([?&](?:sig|signature|token|jwt|access_token|x-(?:amz|goog)-(?:signature|credential|security-token))=)"
        r"[^\s&\"'<>]+",  # What signs a URL.
        r"(://[^\s/:@]{1,100}:)[^\s/@]{1,300}(?=@)",  # A password in a URL.
        r"(?i)(\bauthorization[\"']?[:=] ?[\"']?(?:bearer|basic|token) )[\w.~+/=-]{8,}",
        r"((?:_TOKEN|_SECRET|_PASSWORD|_API_KEY|--token|--password|--api-key)=)[^\s=\"']{8,}",
    )
]
_HOME = re.compile(
    r"(?:\b[A-Za-z]:|/mnt/[a-z])[\\/]{1,2}Users[\\/]{1,2}(?:[^\\/\n:]{1,40}(?=[\\/])|[^\\/\s:]+)"
    r"|(?:/usr/local/google|/usr|/var|/data)?/(?:home|Users)/[^/\s:'\"`]+"
    r"|(?<![\w.])/root(?=/)"
)


def redact(text: str) -> str:
    for secret in _SECRETS:
        text = secret.sub(rf"\1{_HIDDEN}", text)
    return text


def without_home(text: str) -> str:
    return _HOME.sub("~", text)


def redact_failure(failure: Failure) -> Failure:
    if redact(failure.excerpt) == failure.excerpt and not any(redact(text) != text for text in _loose_texts(failure)):
        return failure
    return replace(
        failure,
        message=redact(failure.message),
        excerpt=redact(failure.excerpt),
        test=failure.test and redact(failure.test),
        test_command=failure.test_command and redact(failure.test_command),
        command=failure.command and redact(failure.command),
        position=failure.position and _redact_frame(failure.position),
        stacks=tuple(Stack(stack.role, tuple(map(_redact_frame, stack.frames))) for stack in failure.stacks),
    )


def _loose_texts(failure: Failure) -> list[str]:
    """What may have been read from outside the excerpt."""
    return [text for text in (failure.message, failure.test, failure.test_command, failure.command) if text]


def _redact_frame(frame: Frame) -> Frame:
    function, file, module = (text and redact(text) for text in (frame.function, frame.file, frame.module))
    return replace(frame, function=function, file=file, module=module)
