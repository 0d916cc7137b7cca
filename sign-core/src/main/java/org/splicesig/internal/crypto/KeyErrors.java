package org.splicesig.internal.crypto;

import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.splicesig.keys.KeyFormatException;

/** The key errors that several algorithms and file formats share. */
public final class KeyErrors {
  private static final String NEW_KEY =
      "make a new key: openssl genpkey -algorithm ed25519 -out new.key";

  private KeyErrors() {}

  /** Refuses a sound key of a kind that the format does not allow. */
  public static KeyFormatException unsupported(String found) {
    return new KeyFormatException(
        "found "
            + found
            + "; seals need Ed25519, P-256, P-384, secp256k1, RSA (2048 to 8192 bits),"
            + " DSA (2048 or 3072 bits) or ML-DSA\nIt cannot be converted, so "
            + NEW_KEY);
  }

  /** Refuses a key whose numbers are wrong or unsafe. */
  public static KeyFormatException invalid(String found) {
    return new KeyFormatException("found " + found + "\nRestore it from a backup, or " + NEW_KEY);
  }

  /** Refuses a private key that was stored with some other public key. */
  public static KeyFormatException halvesDisagree() {
    return invalid("a key whose public half does not match its private half");
  }

  /** Returns an algorithm's OID, unless it is so long that it may include bytes of the key. */
  public static String oid(AlgorithmIdentifier identifier) {
    String oid = identifier.getAlgorithm().getId();
    return oid.length() <= 32 ? oid : "(overlong OID)";
  }
}
