"""Runs the format's known answers, and what they leave out: terms, bad keys and the command."""

import json
import subprocess
import sys
import tempfile
import unittest
from base64 import b64decode, b64encode
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec, ed448, ed25519, rsa
from cryptography.hazmat.primitives.asymmetric.types import PublicKeyTypes
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

import keys
from verifier import Rejected, verify

HERE = Path(__file__).resolve().parent
VECTORS = json.loads((HERE / "../../docs/format-v1-vectors.json").read_bytes())
KEYS = {name: keys.load(pem.encode()) for name, pem in VECTORS["keys"].items()}
GOOD = VECTORS["cases"][0]


def verdict(item: dict[str, str], *signer: keys.Key) -> str:
    digest = sha256(item["message"].encode()).digest()
    try:
        verify(list(signer), item["context"].encode(), digest, b64decode(item["signature"]))
    except Rejected as reason:
        return str(reason)
    return "valid"


class VerifierTest(unittest.TestCase):
    def test_every_vector_gets_its_reason(self) -> None:
        items = VECTORS["cases"] + [item for s in VECTORS["scenarios"] for item in s["items"]]
        self.assertEqual(144, len(items))
        for i, item in enumerate(items):
            with self.subTest(item.get("name", i)):
                self.assertEqual(item["expect"], verdict(item, KEYS[item["key"]]))

    def test_a_key_is_held_to_its_terms(self) -> None:
        key = KEYS[GOOD["key"]]
        time = int.from_bytes(b64decode(GOOD["signature"])[3 + 17 : 3 + 25])
        self.assertEqual("valid", verdict(GOOD, replace(key, not_before=time, not_after=time + 1)))
        self.assertEqual("key-not-valid-then", verdict(GOOD, replace(key, not_before=time + 1)))
        self.assertEqual("key-not-valid-then", verdict(GOOD, replace(key, not_after=time)))
        self.assertEqual("key-revoked", verdict(GOOD, key, replace(key, revoked=True)))

    def test_other_keys_are_refused(self) -> None:
        point = ed25519.Ed25519PublicKey.from_public_bytes
        refused: list[tuple[str, PublicKeyTypes]] = [
            ("unsupported", ed448.Ed448PrivateKey.generate().public_key()),
            ("unsupported", ec.generate_private_key(ec.SECP521R1()).public_key()),
            ("unsupported", rsa.RSAPublicNumbers(3, 2**2047 - 1).public_key()),
            ("exponent", rsa.RSAPublicNumbers(2**33 + 1, 2**2048 - 1).public_key()),
            ("small factor", rsa.RSAPublicNumbers(3, 743 * (2**2203 - 1)).public_key()),
            ("is prime", rsa.RSAPublicNumbers(3, 2**2203 - 1).public_key()),
            # Of order 4 and 1, no point at all, and of a large order that is not prime.
            *(("prime order", point(y.to_bytes(32, "little"))) for y in range(4)),
        ]
        for i, (cause, key) in enumerate(refused):
            with self.subTest(i), self.assertRaisesRegex(ValueError, cause):
                keys.load(key.public_bytes(Encoding.PEM, keys.SPKI))
        for text in ["", "splicesig roster v1\n", VECTORS["keys"]["p256"] * 2]:
            with self.subTest(text), self.assertRaisesRegex(ValueError, "unsupported key"):
                keys.load(text.encode())

    def test_no_private_form_is_read(self) -> None:
        """A published value would fit one, and anybody could then sign."""
        secret = ed25519.Ed25519PrivateKey.generate()
        value = b64encode(secret.public_key().public_bytes_raw())
        pem = secret.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        for i, text in enumerate(
            [b"ed25519 a_1 " + value, pem, pem.replace(b"PRIVATE", b"PUBLIC")]
        ):
            with self.subTest(i), self.assertRaisesRegex(ValueError, "unsupported key"):
                keys.load(text)

    def test_the_command(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "key").write_text(VECTORS["keys"][GOOD["key"]])
        for name in ["good", "changed", "cut"]:
            (folder / name).write_text(GOOD["message"] + ("!" if name == "changed" else ""))
            text = GOOD["signature"][: -1 if name == "cut" else None]
            (folder / f"{name}.sig").write_text(text + "\n")

        def run(*args: str) -> tuple[int, str]:
            command = [sys.executable, str(HERE / "main.py"), "--key", *args]
            done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            return done.returncode, done.stdout + done.stderr

        self.assertEqual((0, "good: valid\n"), run("key", "good"))
        self.assertEqual(
            (1, "changed: REJECTED (mismatch)\ncut: REJECTED (malformed)\ngood: valid\n"),
            run("key", "changed", "cut", "good"),
        )
        self.assertEqual((2, f"error: {keys.FORM}\n"), run("good", "good"))
        (folder / "key.yaml").write_text("revoked: true\n")
        status, output = run("key", "good")
        self.assertEqual(2, status)
        self.assertIn("key.yaml gives terms", output)
