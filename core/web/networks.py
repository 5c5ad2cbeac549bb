"""Which addresses are public, and which belong to a private network."""

import ipaddress
import socket
from collections.abc import Sequence

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
# Endings that are reserved or customary for private networks, and never sold.
_LOCAL_ENDINGS = frozenset(
    "localhost localdomain local internal intranet private corp home lan arpa".split()
)


def is_allowed(address: str, allowed: Sequence[Network]) -> bool:
    """Whether an IP address is public, or in a network that the user allows."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    public = ip.is_global and not (ip.is_multicast or ip.is_reserved)
    return public or any(ip in network for network in allowed)


def resolve(name: str) -> list[str]:
    """A host's IP addresses. Raises `OSError` if it has none."""
    entries = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return [str(socket_address[0]) for *_, socket_address in entries]


def is_private_host(name: str, allowed: Sequence[Network]) -> bool:
    """Whether a host must be kept from a third party that would reach it for us.

    A dead site's name does not resolve, and behind a proxy perhaps none does. Such a name is
    judged by its form.
    """
    name = name.rstrip(".").lower()
    try:
        return not all(is_allowed(address, allowed) for address in resolve(name))
    except (OSError, ValueError):
        _, dot, ending = name.rpartition(".")
        return not dot or ending in _LOCAL_ENDINGS or not ending[:1].isalpha()
