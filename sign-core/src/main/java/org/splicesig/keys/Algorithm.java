package org.splicesig.keys;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.splicesig.internal.crypto.NativeScheme;

/**
 * The kinds of key that {@link SigningKey#generate(Algorithm)} makes. Keys that are loaded may also
 * be RSA of any size from 2,048 to 8,192 bits, or 3,072-bit DSA.
 */
public enum Algorithm {
  /** Ed25519: the default, and the fastest to sign. */
  ED25519,
  /** ECDSA on P-256 with SHA-256. */
  P256,
  /** ECDSA on P-384 with SHA-384. */
  P384,
  /** ECDSA on secp256k1 with SHA-256. */
  SECP256K1,
  /** 2,048-bit RSA-PSS with SHA-256. */
  RSA_2048,
  /** 3,072-bit RSA-PSS with SHA-256. */
  RSA_3072,
  /** 4,096-bit RSA-PSS with SHA-256. */
  RSA_4096,
  /** 2,048-bit DSA with SHA-256: legacy, kept for comparison with published results. */
  DSA_2048,
  /** Post-quantum ML-DSA-44, with seals of 2,420 bytes. */
  ML_DSA_44,
  /** Post-quantum ML-DSA-65, with seals of 3,309 bytes. */
  ML_DSA_65,
  /** Post-quantum ML-DSA-87, with seals of 4,627 bytes. */
  ML_DSA_87;

  /**
   * Reads a name as {@link #toString} writes it, in either case.
   *
   * @throws IllegalArgumentException for any other text; the message lists the names
   */
  public static Algorithm parse(String name) {
    for (Algorithm algorithm : values()) {
      if (name.equalsIgnoreCase(algorithm.toString())) {
        return algorithm;
      }
    }
    String names = Arrays.stream(values()).map(String::valueOf).collect(Collectors.joining(", "));
    throw new IllegalArgumentException("unknown algorithm '" + name + "'; choose from " + names);
  }

  /**
   * Returns {@code "ACCP"} or {@code "BouncyCastle"}: the provider that makes and checks this
   * algorithm's seals in this JVM. Setting the system property {@code splicesig.native=false}
   * before any key is used turns ACCP off.
   */
  public String provider() {
    boolean isNative =
        switch (this) {
          case ED25519 -> NativeScheme.ED25519.isAvailable();
          case P256 -> NativeScheme.ECDSA_SHA256.isAvailable();
          case P384 -> NativeScheme.ECDSA_SHA384.isAvailable();
          case RSA_2048, RSA_3072, RSA_4096 -> NativeScheme.RSA_PSS.isAvailable();
          case SECP256K1, DSA_2048, ML_DSA_44, ML_DSA_65, ML_DSA_87 -> false;
        };
    return isNative ? "ACCP" : "BouncyCastle";
  }

  /** Returns the command-line name, such as {@code ed25519} or {@code ml-dsa-65}. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
