"""Checks each FILE against the FILE.sig that `splicesig sign` wrote."""

import argparse
import base64
import hashlib
import os
import sys
from pathlib import Path

import keys
from verifier import Rejected, require, verify


def read_key(file: str) -> keys.Key:
    for name in (file, os.path.realpath(file)):
        for terms in (name + ".yaml", name + ".yml"):
            if os.path.lexists(terms):  # They may revoke the key.
                raise ValueError(f"{terms} gives terms, which only `splicesig verify` reads")
    return keys.load(Path(file).read_bytes())


def check(signer: list[keys.Key], context: bytes, file: str) -> None:
    with open(file, "rb") as message:
        digest = hashlib.file_digest(message, "sha256").digest()
    text = Path(file + ".sig").read_bytes().translate(None, b" \t\r\n")
    try:
        signature = base64.b64decode(text, validate=True)
    except ValueError:
        raise Rejected("malformed") from None
    require(base64.b64encode(signature) == text)  # The decoder ignores spare bits.
    verify(signer, context, digest, signature)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--key", action="append", required=True, help="a public key; may repeat")
    parser.add_argument("--context", default="", help="the purpose that the signer gave")
    parser.add_argument("files", metavar="FILE", nargs="+")
    args = parser.parse_args()
    status = 0
    try:
        signer = [read_key(key) for key in args.key]
        for file in args.files:
            try:
                check(signer, os.fsencode(args.context), file)
                print(f"{file}: valid")
            except Rejected as reason:
                print(f"{file}: REJECTED ({reason})")
                status = 1
    except (OSError, ValueError) as e:
        print(f"error: {e}", file=sys.stderr)
        return 2
    return status


if __name__ == "__main__":
    sys.exit(main())
