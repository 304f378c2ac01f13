"""Signed requests to addresses that an admin typed, which must not reach into our own network."""

import re
import socket
from collections.abc import Collection
from contextlib import suppress
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

import httpx
from standardwebhooks import Webhook

from storage import clock
from storage.errors import Failure
from storage.process import per_process
from storage.settings.integrations import integration_settings

Address = IPv4Address | IPv6Address

TIMEOUT_SECONDS = 5
NAT64 = IPv6Network("64:ff9b::/96")

_HOST = re.compile(rb"[\w.:-]{1,253}")
_tls = per_process(httpx.create_ssl_context)


class Unreachable(Failure):
    def __init__(self) -> None:
        super().__init__("WEBHOOK_UNREACHABLE")


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 one stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
    return address.ipv4_mapped or address.sixtofour or translated or address


def is_allowed(address: Address, networks: Collection[IPv4Network | IPv6Network]) -> bool:
    """Whether an address is public, or in one of `networks`."""
    plain = _unwrapped(address)
    special = plain.is_multicast or plain.is_reserved or (isinstance(plain, IPv6Address) and plain.is_site_local)
    return (plain.is_global and not special) or any(plain in network for network in networks)


def _addresses(host: bytes, flags: int = 0) -> list[Address]:
    with suppress(socket.gaierror):
        return [ip_address(found[4][0]) for found in socket.getaddrinfo(host, None, 0, socket.SOCK_STREAM, 0, flags)]
    return []


def _allowed(addresses: list[Address]) -> list[Address]:
    return [address for address in addresses if is_allowed(address, integration_settings().webhook_allowed_networks)]


def objection(url: str) -> str | None:
    """What is wrong with a URL, as far as can be told without looking its name up."""
    try:
        target = httpx.URL(url)
    except (httpx.InvalidURL, UnicodeError):
        return "Not a URL."
    if target.scheme not in ("http", "https") or not _HOST.fullmatch(target.raw_host) or (target.port or 0) > 65535:
        return "Must be an http or https URL."
    if target.userinfo:
        return "Must hold no user name or password. The signature shows who is calling."
    host = target.raw_host.rstrip(b".")
    literal = _addresses(b"127.0.0.1" if host.split(b".")[-1] == b"localhost" else host, socket.AI_NUMERICHOST)
    if literal and not _allowed(literal):
        return "Is a private address. To allow it, add its network to KEEPBOOK_WEBHOOK_ALLOWED_NETWORKS."
    return None


def post_signed(url: str, secret: str, message_id: str, body: bytes) -> int:
    """Send a Standard Webhooks message, and return the reply's status. Its body is never read."""
    target, now = httpx.URL(url), clock.now()
    found = _addresses(target.raw_host)
    if found and not _allowed(found):
        raise Failure("WEBHOOK_ADDRESS_REFUSED")
    headers = {
        "Host": target.netloc.decode(),
        "Content-Type": "application/json",
        "User-Agent": "Keepbook",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign(message_id, now, body.decode()),
    }
    options = {"sni_hostname": target.raw_host.decode(), "timeout": httpx.Timeout(TIMEOUT_SECONDS).as_dict()}
    for address in _allowed(found):
        # To the very address that was checked: a second look-up could answer differently.
        pinned = target.copy_with(host=str(address))
        request = httpx.Request("POST", pinned, headers=headers, content=body, extensions=options)
        # A bare transport follows no redirect, uses no proxy, and logs no URL.
        with suppress(httpx.TransportError), httpx.HTTPTransport(verify=_tls()) as transport:
            return transport.handle_request(request).status_code
    raise Unreachable
