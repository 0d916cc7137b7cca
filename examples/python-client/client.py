"""Signs and verifies through a splicesig service: python client.py HOST:PORT

Without TLS, so for a service on loopback. Signing needs a token in SPLICESIG_TOKEN: by default,
the one in the file that the server names as it starts.
"""

import hashlib
import ipaddress
import os
import sys
from collections.abc import Iterator

import grpc
from splicesig.v1 import signing_pb2, signing_pb2_grpc, verification_pb2, verification_pb2_grpc

CONTEXT = "example/v1"
ROUTES = 16
TIMEOUT_SECONDS = 30
# A proxy would see the token, and another channel's connection may be older than the token.
OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]


def headers(route_byte: int) -> tuple[tuple[str, str], ...]:
    """The route matters only behind a proxy, where it keeps related items on one replica."""
    route = ("splicesig-route", str(route_byte % ROUTES))
    token = os.environ.get("SPLICESIG_TOKEN")
    return (route, ("authorization", f"Bearer {token}")) if token else (route,)


def sign(channel: grpc.Channel, messages: list[bytes], stream: str) -> list[bytes]:
    request = signing_pb2.SignRequest(
        items=[
            signing_pb2.SignItem(digest=hashlib.sha256(m).digest(), context=CONTEXT, stream=stream)
            for m in messages
        ]
    )
    response = signing_pb2_grpc.SigningServiceStub(channel).Sign(
        request,
        metadata=headers(hashlib.sha256(stream.encode()).digest()[0]),
        timeout=TIMEOUT_SECONDS,
    )
    for result in response.results:
        if result.HasField("error"):
            sys.exit(f"not signed: {result.error.message}")
    return [result.signature for result in response.results]


def verify(channel: grpc.Channel, signed: list[tuple[bytes, bytes]]) -> dict[int, str]:
    """Defers one stream's messages under a tag, then forces the tag. Returns each outcome."""

    def requests() -> Iterator[verification_pb2.VerifyStreamRequest]:
        for i, (message, signature) in enumerate(signed):
            item = verification_pb2.VerifyItem(
                id=str(i),
                signer="default",
                message=message,
                context=CONTEXT,
                signature=signature,
                tags=["inbox"],
            )
            yield verification_pb2.VerifyStreamRequest(items=[item])
        yield verification_pb2.VerifyStreamRequest(force_tags=["inbox"])

    first = signed[0][1]
    responses = verification_pb2_grpc.VerificationServiceStub(channel).VerifyStream(
        requests(),
        metadata=headers(first[64] if first[1] == 0x95 else first[31]),
        timeout=TIMEOUT_SECONDS,
    )
    return {int(r.id): outcome(r) for response in responses for r in response.results}


def outcome(result: verification_pb2.VerifyResult) -> str:
    if result.verdict == verification_pb2.VERDICT_VALID:
        return "valid"
    if result.verdict == verification_pb2.VERDICT_REJECTED:
        return f"rejected: {verification_pb2.RejectionReason.Name(result.reason)}"
    return f"undecided: {result.error.message}"


def is_loopback_ip(address: str) -> bool:
    """Not "localhost", which has two addresses: another user could be listening on the other."""
    try:
        return ipaddress.ip_address(address.rpartition(":")[0].strip("[]")).is_loopback
    except ValueError:
        return False


def main(address: str) -> None:
    if os.environ.get("SPLICESIG_TOKEN") and not is_loopback_ip(address):
        sys.exit(
            f"refusing to send a token to {address} in plain text\n"
            "Give the loopback IP address that the server printed."
        )
    messages = [b"first", b"second", b"third"]
    with grpc.insecure_channel(address, OPTIONS) as channel:
        signatures = sign(channel, messages, stream="room-1")
        signed = [*zip(messages, signatures, strict=True), (b"forged", signatures[0])]
        outcomes = verify(channel, signed)
    for i, (message, _) in enumerate(signed):
        print(f"{message.decode()}: {outcomes[i]}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(sys.argv[1])
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
