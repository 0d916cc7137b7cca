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
from splicesig.v1 import (
    listed_messages_pb2,
    signing_pb2,
    signing_pb2_grpc,
    verification_pb2,
    verification_pb2_grpc,
)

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


def sign_items(
    channel: grpc.Channel, items: list[signing_pb2.SignItem], stream: str
) -> list[signing_pb2.SignResult]:
    response = signing_pb2_grpc.SigningServiceStub(channel).Sign(
        signing_pb2.SignRequest(items=items),
        metadata=headers(hashlib.sha256(stream.encode()).digest()[0]),
        timeout=TIMEOUT_SECONDS,
    )
    for result in response.results:
        if result.HasField("error"):
            sys.exit(f"not signed: {result.error.message}")
    return list(response.results)


def sign(channel: grpc.Channel, messages: list[bytes], stream: str) -> list[bytes]:
    items = [
        signing_pb2.SignItem(digest=hashlib.sha256(m).digest(), context=CONTEXT, stream=stream)
        for m in messages
    ]
    return [result.signature for result in sign_items(channel, items, stream)]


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


def sign_list(channel: grpc.Channel, messages: list[bytes], stream: str) -> bytes:
    """Returns one bundle for all the messages. Only their digests are sent, end to end."""
    digests = b"".join(hashlib.sha256(m).digest() for m in messages)
    item = signing_pb2.SignItem(
        list=listed_messages_pb2.ListedMessages(digests=digests), context=CONTEXT, stream=stream
    )
    return sign_items(channel, [item], stream)[0].bundle


def verify_list(channel: grpc.Channel, messages: list[bytes], bundle: bytes) -> str:
    """Returns one outcome for the whole list, at once."""
    item = verification_pb2.VerifyItem(
        signer="default",
        list=listed_messages_pb2.ListedMessages(messages=messages),
        context=CONTEXT,
        bundle=bundle,
    )
    response = verification_pb2_grpc.VerificationServiceStub(channel).Verify(
        verification_pb2.VerifyRequest(items=[item]),
        metadata=headers(bundle[70] if bundle[9] == 2 else bundle[38]),
        timeout=TIMEOUT_SECONDS,
    )
    return outcome(response.results[0])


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


def show_messages(channel: grpc.Channel) -> None:
    messages = [b"first", b"second", b"third"]
    signatures = sign(channel, messages, stream="room-1")
    signed = [*zip(messages, signatures, strict=True), (b"forged", signatures[0])]
    outcomes = verify(channel, signed)
    for i, (message, _) in enumerate(signed):
        print(f"{message.decode()}: {outcomes[i]}")


def show_list(channel: grpc.Channel) -> None:
    lines = [f"line {i}".encode() for i in range(256)]
    bundle = sign_list(channel, lines, stream="log")
    result = verify_list(channel, lines, bundle)
    print(f"a list of {len(lines)}, with a bundle of {len(bundle)} bytes: {result}")
    lines[7] = b"forged"
    print(f"the list with one message changed: {verify_list(channel, lines, bundle)}")


def main(address: str) -> None:
    if os.environ.get("SPLICESIG_TOKEN") and not is_loopback_ip(address):
        sys.exit(
            f"refusing to send a token to {address} in plain text\n"
            "Give the loopback IP address that the server printed."
        )
    with grpc.insecure_channel(address, OPTIONS) as channel:
        show_messages(channel)
        show_list(channel)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(sys.argv[1])
    except grpc.RpcError as error:
        sys.exit(f"{error.code().name}: {error.details()}")
