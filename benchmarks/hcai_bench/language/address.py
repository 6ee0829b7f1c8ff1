"""Where a language model is, and which key may go there. No message repeats an address or a key."""

import os
import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from hcai_envs.errors import InputError


def checked_url(url: str) -> str:
    """The address below which `chat/completions` lies."""
    try:
        parts = urlsplit(url := url.strip())
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or not re.fullmatch(r"[!-~]+", url):
        raise InputError("The model's address must start with http:// or https://, as in http://127.0.0.1:8080/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError(
            "The model's address may hold no name, password or part after ? or #. "
            "Put a key in an environment variable, and name that with --llm-key-env."
        )
    return url.rstrip("/").removesuffix("/chat/completions")


def is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def key_for(url: str, variable: str | None) -> str:
    """Only a variable that the user names is read, so no key goes anywhere by default."""
    if variable is None:
        return ""
    key = os.environ.get(variable, "").strip()
    if not key:  # the name is not repeated, since it may be the key itself
        raise InputError("--llm-key-env names no variable that is set. Give the variable's name, and not the key.")
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError(f"{variable} has spaces or characters that no key has. Set it to the key alone.")
    if urlsplit(url).scheme == "http" and not is_local(url):
        raise InputError("With http://, anyone on the network could read the key. Use https://, or an SSH tunnel.")
    return key
