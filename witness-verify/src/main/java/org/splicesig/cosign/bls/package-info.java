/**
 * BLS signatures over BLS12-381, in the ciphersuite {@code
 * BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_}: keys in G1 and signatures in G2.
 *
 * <p>A back end supplies only the curve's arithmetic. The rules about what is accepted are written
 * once, outside the back ends, so that all back ends give the same verdict. The public classes are
 * immutable and thread-safe.
 */
@NullMarked
package org.splicesig.cosign.bls;

import org.jspecify.annotations.NullMarked;
