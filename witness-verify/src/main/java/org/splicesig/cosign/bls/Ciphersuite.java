package org.splicesig.cosign.bls;

import java.util.List;
import org.splicesig.cosign.bls.Backend.G1;
import org.splicesig.cosign.bls.Backend.G2;

/** The domain tags, and the pairing equation that verifies both signatures and proofs. */
final class Ciphersuite {
  static final String SIGNATURE = "BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";
  static final String POSSESSION = "BLS_POP_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_";

  private Ciphersuite() {}

  /**
   * Checks that e(key, H(data)) = e(generator, signature), for a key in the subgroup. Keys that sum
   * to infinity would have one signature for all data, so they verify nothing.
   */
  static boolean verify(Backend backend, G1 key, byte[] data, String domain, G2 signature) {
    return !key.isInfinity()
        && !signature.isInfinity()
        && signature.inSubgroup()
        && backend.pairsToOne(
            List.of(key.negate(), backend.generator()),
            List.of(backend.hash(data, domain), signature));
  }
}
