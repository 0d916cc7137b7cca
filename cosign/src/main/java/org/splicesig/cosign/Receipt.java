package org.splicesig.cosign;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.StandaloneVerifier;
import org.splicesig.UndecidedException;
import org.splicesig.Verified;
import org.splicesig.cosign.stamp.Proof;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.Verifier;

/**
 * A witness group's timestamp on a SHA-256 digest. Immutable and thread-safe.
 *
 * <p>Once verified, it shows that the digest existed no later than its time plus the witnesses'
 * clock tolerance (30 seconds unless they set another), provided that one of the witnesses it names
 * was honest and had the right time. The digest may be any amount older.
 *
 * <p><b>It is not a signature.</b> Anybody who may call the service can have any digest stamped, so
 * it says nothing of who asked, who wrote the content, or whether anybody approves of it.
 */
public final class Receipt {
  private static final String GROUP = "the group";

  /** Receipts that are verified in order share the hashes of their paths. */
  private static final ThreadLocal<Proof.Follower> PATHS =
      ThreadLocal.withInitial(Proof.Follower::new);

  /**
   * What a valid receipt shows.
   *
   * @param time the leader's time, which each witness found within its tolerance of its own
   * @param witnesses the members who signed, in the roster's order, and so the authority first
   */
  public record Witnessed(Instant time, List<Member> witnesses) {
    /** Copies the list. */
    public Witnessed {
      witnesses = List.copyOf(witnesses);
    }
  }

  private final byte[] proof;
  private final byte[] signature;
  private final SignatureInfo info;

  /** Keeps the arrays, which the caller has checked. */
  Receipt(byte[] proof, byte[] signature, SignatureInfo info) {
    this.proof = proof;
    this.signature = signature;
    this.info = info;
  }

  /** Returns whether these bytes begin as a receipt of any version does, and no signature can. */
  public static boolean isReceipt(byte[] bytes) {
    return Proof.hasMagic(bytes);
  }

  /**
   * Reads a receipt, and checks its encoding, lengths and bounds. This verifies nothing.
   *
   * @throws RejectedException as malformed or unsupported
   */
  public static Receipt parse(byte[] receipt) throws RejectedException {
    byte[] bytes = receipt.clone();
    int length = Proof.measure(bytes);
    byte[] signature = Arrays.copyOfRange(bytes, length, bytes.length);
    return new Receipt(Arrays.copyOf(bytes, length), signature, SignatureInfo.parse(signature));
  }

  /** Returns the encoding, which is all that need be kept. */
  public byte[] bytes() {
    byte[] bytes = Arrays.copyOf(proof, proof.length + signature.length);
    System.arraycopy(signature, 0, bytes, proof.length, signature.length);
    return bytes;
  }

  /**
   * Returns only if this group stamped this digest. Makes one pairing check, on this thread.
   *
   * @throws RejectedException if the receipt does not show that
   * @throws UndecidedException if the check could not be made
   * @throws IllegalArgumentException unless the digest has 32 bytes
   */
  public Witnessed verify(Roster roster, byte[] digest)
      throws RejectedException, UndecidedException {
    Verified verified =
        new StandaloneVerifier(new TrustStore().add(GROUP, roster))
            .verify(GROUP, message(digest), signature);
    return new Witnessed(verified.signedAt(), roster.signers(info.seal()));
  }

  /**
   * Verifies through a queue or a service, where many receipts share one check. The future is the
   * verifier's own, and its {@code signedAt} is the receipt's time.
   *
   * @param group the verifier's name for the group. Trust only rosters under it: with a single key,
   *     the time is that key's own claim
   * @throws IllegalArgumentException unless the digest has 32 bytes
   */
  public CompletableFuture<Verified> verify(Verifier verifier, String group, byte[] digest) {
    return verifier.verify(group, message(digest), signature);
  }

  /**
   * Returns what {@link #signature} must be valid for if this is a receipt for the digest. With the
   * two, a {@link Verifier} can defer receipts or take a backlog of them.
   *
   * @throws IllegalArgumentException unless the digest has 32 bytes
   */
  public Message message(byte[] digest) {
    return PATHS.get().follow(proof, digest).message();
  }

  /** Returns the group's ordinary signature on the tree that holds the digest. */
  public byte[] signature() {
    return signature.clone();
  }

  /** Returns what that signature claims: the key, the time and the seal. */
  public SignatureInfo signatureInfo() {
    return info;
  }

  /** Returns how many digests it claims were stamped together. */
  public int treeSize() {
    return Proof.size(proof);
  }

  /** Returns the place that it claims among them, from 0. */
  public int index() {
    return Proof.index(proof);
  }
}
