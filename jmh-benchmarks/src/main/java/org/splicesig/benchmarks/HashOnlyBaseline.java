package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import org.bouncycastle.crypto.digests.SHA256Digest;

/** The least work per message: SHA-256 of a body, a leaf and a node, at their real lengths. */
final class HashOnlyBaseline implements MeasuredLoad {
  private static final int PASS = 1024;

  private final MessageDigest sha256;
  private final NumberedBodies bodies = new NumberedBodies();
  private final byte[] leaf = new byte[1 + 16 + 32];
  private final byte[] node = new byte[1 + 32 + 32];
  private final byte[] parent = new byte[32];
  private long next;

  HashOnlyBaseline() throws GeneralSecurityException {
    sha256 = MessageDigest.getInstance("SHA-256", "SUN");
  }

  @Override
  public long run(long nanos) throws Exception {
    return MeasuredLoad.repeat(nanos, this::pass);
  }

  private long pass() throws GeneralSecurityException {
    for (int i = 0; i < PASS; i++) {
      hash(bodies.body(next++), leaf);
      hash(leaf, node);
      hash(node, parent);
    }
    return PASS;
  }

  private void hash(byte[] data, byte[] endOf) throws GeneralSecurityException {
    sha256.update(data);
    sha256.digest(endOf, endOf.length - 32, 32);
  }

  /** Checks the last message's hashes against BouncyCastle's SHA-256. */
  @Override
  public void check() {
    byte[] data = bodies.body(next - 1);
    for (int length : new int[] {leaf.length, node.length, parent.length}) {
      SHA256Digest other = new SHA256Digest();
      other.update(data, 0, data.length);
      data = new byte[length];
      other.doFinal(data, length - 32);
    }
    require(Arrays.equals(data, parent), "the floor's hashes are wrong");
  }
}
