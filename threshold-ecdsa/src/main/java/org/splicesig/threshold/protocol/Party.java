package org.splicesig.threshold.protocol;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import java.security.SecureRandom;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Holds a key share, and creates signing runs with it. Thread-safe. */
public final class Party {
  /** How many recent run ids are refused. Both sides' salts make any other repeat harmless. */
  private static final int REMEMBERED_RUNS = 1 << 16;

  private final KeyShare share;
  private final Bans bans;
  private final SecureRandom random;

  @GuardedBy("this")
  private final Set<ByteString> used = new LinkedHashSet<>();

  public Party(KeyShare share, Bans bans, SecureRandom random) {
    this.share = share;
    this.bans = bans;
    this.random = random;
  }

  /**
   * Prepares to sign. The caller must already have decided that this message may be signed: without
   * that, whoever can start a run can get anything signed.
   *
   * @param signers in ascending order, as many as the threshold
   * @param nonce 32 fresh bytes, the same for all the signers. A retry takes new ones.
   */
  public SigningProtocol sign(List<Integer> signers, byte[] message, byte[] nonce)
      throws ProtocolAbortException {
    requireAble(signers, nonce);
    byte[] digest = Oracle.newDigest().digest(message);
    byte[] sid =
        new Oracle(share.parameters().curve())
            .hash("sign/id", share.keyId, List.copyOf(signers), digest, nonce);
    Check.REPEATED.require(isNew(ByteString.copyFrom(sid)), ProtocolAbortException.NOBODY);
    return new SigningProtocol(share, bans, sid, signers, digest, random);
  }

  /** Checks the signers, the nonce and the bans as {@link #sign} does, but records no run id. */
  public void requireAble(List<Integer> signers, byte[] nonce) throws ProtocolAbortException {
    Parameters group = share.parameters();
    List<Integer> sorted = signers.stream().distinct().sorted().toList();
    Check.SIGNERS.require(
        sorted.equals(signers)
            && sorted.size() == group.threshold()
            && sorted.contains(share.party())
            && sorted.get(0) >= 1
            && sorted.get(sorted.size() - 1) <= group.parties(),
        ProtocolAbortException.NOBODY);
    Check.MALFORMED.require(nonce.length == Oracle.HASH_BYTES, ProtocolAbortException.NOBODY);
    bans.requireNone(sorted);
  }

  private synchronized boolean isNew(ByteString sid) {
    boolean added = used.add(sid);
    if (used.size() > REMEMBERED_RUNS) {
      used.remove(used.iterator().next());
    }
    return added;
  }
}
