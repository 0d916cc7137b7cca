package org.splicesig.benchmarks.threshold;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;
import org.splicesig.threshold.protocol.Parameters;
import org.splicesig.threshold.protocol.ThresholdCurve;

/**
 * The baselines for a two-party signature: its hashing alone, its curve multiplications alone, and
 * a plain ECDSA signature. Names follow docs/threshold-protocol.md.
 */
final class Baselines {
  // Each signer has R, its key, GU, GV and one of each kind in checks 7 and 8. Assembly has e·G.
  private static final int TIMES_G = 2 * 6 + 1;
  private static final int TIMES_A_POINT = 2 * 2;

  private static final int PLAIN_SIGNATURES = 8;
  private static final int CHUNK_BLOCKS = 64;

  final int compressions;
  final Algorithm algorithm;
  private final MessageDigest sha256;
  private final X9ECParameters domain;
  private final SigningKey plain;
  private ECPoint point;

  Baselines(Parameters group) throws NoSuchAlgorithmException {
    compressions = 2 * compressionsOnALink(group.xi());
    algorithm = group.curve().equals(ThresholdCurve.P256) ? Algorithm.P256 : Algorithm.SECP256K1;
    sha256 = MessageDigest.getInstance("SHA-256");
    domain = CustomNamedCurves.getByName(group.curve().toString());
    plain = SigningKey.generate(algorithm);
    point = domain.getG().twice();
  }

  /** Counts one multiplication's SHA-256 compressions at both ends, omitting a few dozen. */
  private static int compressionsOnALink(int xi) {
    int width = xi / 8 + 16;
    // An expansion takes two compressions for its key and one for each 32 bytes. Bob makes two
    // columns for each of Alice's, and Alice makes two pads for each of Bob's.
    int columns = 3 * 128 * (2 + (width + 31) / 32);
    int pads = 3 * xi * (2 + 5);
    // Both ends expand the gadget, and hash U twice, tf, D and mu's rows.
    int gadget = xi * 48 / 32;
    int transcripts = (2 * 128 * width + 128 * 16 + 96 * xi + 32 * xi) / 64;
    return columns + pads + 2 * (gadget + transcripts);
  }

  /** Times {@code compressions} blocks as one long message, which is the JDK's fastest case. */
  double hashingMillis() {
    byte[] chunk = new byte[64 * CHUNK_BLOCKS];
    long start = System.nanoTime();
    for (int left = compressions; left > 0; left -= CHUNK_BLOCKS) {
      sha256.update(chunk, 0, 64 * Math.min(left, CHUNK_BLOCKS));
    }
    return ProtocolRunCosts.millisSince(start);
  }

  double curveMillis() {
    BigInteger k = new BigInteger(1, Group.random(32)).mod(domain.getN());
    long start = System.nanoTime();
    for (int i = 0; i < TIMES_G; i++) {
      point = point.add(new FixedPointCombMultiplier().multiply(domain.getG(), k));
    }
    for (int i = 0; i < TIMES_A_POINT; i++) {
      point = ECAlgorithms.multiplySecret(point, k);
    }
    // Assembly's s·R - rx·PK.
    point = ECAlgorithms.sumOfTwoMultiplies(point, k, domain.getG(), k);
    return ProtocolRunCosts.millisSince(start);
  }

  double plainSignatureMillis() {
    double sum = 0;
    for (int i = 0; i < PLAIN_SIGNATURES; i++) {
      byte[] message = Group.random(Group.MESSAGE_BYTES);
      long start = System.nanoTime();
      byte[] signature = plain.seal(message).toCompletableFuture().join();
      sum += ProtocolRunCosts.millisSince(start);
      if (!plain.publicKey().verifySeal(message, signature)) {
        throw new AssertionError("a plain signature does not verify");
      }
    }
    return sum / PLAIN_SIGNATURES;
  }
}
