package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import org.bouncycastle.crypto.digests.SHA256Digest;

/**
 * The least work per message: SHA-256 of a body, and of a leaf and a node each time that the tree
 * is built, at their real lengths.
 */
final class HashOnlyBaseline implements MeasuredLoad {
  private static final int PASS = 1024;

  /** A leaf's digest follows its prefix and salt, and the context follows that. */
  private static final int DIGEST_AT = 1 + 16;

  private static final int RIGHT_CHILD_AT = 1 + 32;

  private final MessageDigest sha256;
  private final NumberedBodies bodies = new NumberedBodies();
  private final byte[] leaf = new byte[DIGEST_AT + 32 + NumberedBodies.CONTEXT.length()];
  private final byte[] node = new byte[RIGHT_CHILD_AT + 32];
  private final byte[] parent = new byte[32];
  private final int trees;
  private long next;

  HashOnlyBaseline(int trees) throws GeneralSecurityException {
    this.trees = trees;
    sha256 = MessageDigest.getInstance("SHA-256", "SUN");
  }

  @Override
  public long run(long nanos) throws Exception {
    return MeasuredLoad.repeat(nanos, this::pass);
  }

  private long pass() throws GeneralSecurityException {
    for (int i = 0; i < PASS; i++) {
      hash(bodies.body(next++), leaf, DIGEST_AT);
      for (int tree = 0; tree < trees; tree++) {
        hash(leaf, node, RIGHT_CHILD_AT);
        hash(node, parent, 0);
      }
    }
    return PASS;
  }

  private void hash(byte[] data, byte[] out, int at) throws GeneralSecurityException {
    sha256.update(data);
    sha256.digest(out, at, 32);
  }

  /** Checks the last message's hashes against BouncyCastle's SHA-256. */
  @Override
  public void check() {
    confirm(bodies.body(next - 1), leaf, DIGEST_AT);
    confirm(leaf, node, RIGHT_CHILD_AT);
    confirm(node, parent, 0);
  }

  private static void confirm(byte[] data, byte[] out, int at) {
    SHA256Digest other = new SHA256Digest();
    byte[] expected = new byte[32];
    other.update(data, 0, data.length);
    other.doFinal(expected, 0);
    require(Arrays.equals(expected, 0, 32, out, at, at + 32), "the floor's hashes are wrong");
  }
}
