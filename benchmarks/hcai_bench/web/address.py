"""Where the server listens, where people find it, and which requests it therefore trusts."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from hcai_envs.errors import InputError, quote

LOOPBACK = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class Address:
    """`public_url` is that of a reverse proxy which adds HTTPS. Port 0 is any free one."""

    port: int = 0
    host: str = LOOPBACK[0]
    public_url: str | None = None

    def __post_init__(self) -> None:
        if self.public_url is None and self.host not in LOOPBACK:
            raise InputError(
                f"On {quote(self.host)}, other computers could read what participants send. Put an HTTPS proxy in "
                "front, and give its address with --public-url."
            )
        if self.public_url is not None and not (self.public_url.startswith("https://") and _origin(self.public_url)):
            raise InputError(f"--public-url must look like https://example.org/study/; got {quote(self.public_url)}.")

    def url(self, port: int) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return self.public_url.rstrip("/") + "/" if self.public_url else f"http://{host}:{port}/"

    def trusts(self, host: str, origin: str | None) -> bool:
        """No other site may reach us through a visitor's browser, by its own name or by a page of its own."""
        own, public = _origin(f"http://{host}"), _origin(self.public_url or "")
        if not own or own[1] not in (*LOOPBACK, self.host, public and public[1]):
            return False
        ours = {own if own[1] in LOOPBACK else None, public} - {None}
        return origin is None or _origin(origin) in ours


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
    return (parts.scheme, parts.hostname, port) if parts.hostname and not (parts.query or parts.fragment) else None
