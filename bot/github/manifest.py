"""Creates the App from a manifest: a browser posts the manifest to GitHub, and brings back a code for the key."""

from __future__ import annotations

import ipaddress
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from pydantic import Field, ValidationError

from bot.github.api import Api, Connections
from bot.github.app import EVENTS, OPTIONAL_PERMISSIONS, PERMISSIONS, App
from bot.github.errors import UnavailableError
from bot.github.types import Payload


class CreatedApp(Payload):
    id: int
    name: str
    html_url: str
    pem: str = Field(repr=False)
    webhook_secret: str | None = Field(default=None, repr=False)


def manifest(name: str, address: str, redirect_url: str) -> dict[str, Any]:
    """`address` is where GitHub reaches the service. Only a browser has to reach `redirect_url`."""
    return {
        "name": name,
        "description": "Recognises crashes: links the known issue and its fix, or asks for what the reproducer lacks.",
        "url": address,
        "hook_attributes": {"url": f"{address}/webhook", "active": True},
        "redirect_url": redirect_url,
        "public": False,
        "default_permissions": PERMISSIONS | OPTIONAL_PERMISSIONS,
        "default_events": list(EVENTS),
    }


def is_hosted(api_url: str) -> bool:
    """Whether GitHub runs this instance, which then reaches only public addresses."""
    host = urlsplit(api_url).hostname or ""
    return host == "api.github.com" or (host.startswith("api.") and host.endswith(".ghe.com"))


def can_reach(api_url: str, host: str) -> bool:
    """An Enterprise Server may share a private network with the service."""
    try:
        is_public = ipaddress.ip_address(host).is_global
    except ValueError:
        is_public = "." in host and not host.endswith((".localhost", ".local", ".internal"))
    return is_public or not is_hosted(api_url)


def web_origin(api_url: str) -> str:
    parts = urlsplit(api_url)
    return f"{parts.scheme}://{parts.netloc.removeprefix('api.') if is_hosted(api_url) else parts.netloc}"


def creation_page(api_url: str, organisation: str, state: str) -> str:
    """Where the browser posts the manifest. With no organisation, the App belongs to whoever is signed in."""
    owner = f"/organizations/{quote(organisation, safe='')}" if organisation else ""
    return f"{web_origin(api_url)}{owner}/settings/apps/new?{urlencode({'state': state})}"


def convert(api_url: str, code: str) -> CreatedApp:
    """A code works once, within an hour."""
    response = Api(Connections(api_url)).request("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
    try:
        return CreatedApp.model_validate(response.data)
    except ValidationError:
        raise UnavailableError(f"{api_url} answered with something that is not an App") from None


def set_webhook_secret(app: App, secret: str) -> None:
    app.api.request("PATCH", "/app/hook/config", body={"secret": secret})
