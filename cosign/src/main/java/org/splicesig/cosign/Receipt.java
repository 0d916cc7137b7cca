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
import org.splicesig.cosign.stamp.ReceiptProof;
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

  /** Remembers the last path, so receipts verified in order skip the hashes that they share. */
  private static final ThreadLocal<ReceiptProof.Follower> PATHS =
      ThreadLocal.withInitial(ReceiptProof.Follower::new);

  /**
   * What a valid receipt shows.
   *
   * @param time the leader's time; each witness checked it against its own clock and tolerance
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

  /** Takes ownership of the arrays, whose encoding the caller has checked. */
  Receipt(byte[] proof, byte[] signature, SignatureInfo info) {
    this.proof = proof;
    this.signature = signature;
    this.info = info;
  }

  /** Returns whether the bytes start like a receipt of any version. A signature never does. */
  public static boolean isReceipt(byte[] bytes) {
    return ReceiptProof.hasMagic(bytes);
  }

  /**
   * Reads a receipt, and checks its encoding, lengths and bounds. This verifies nothing.
   *
   * @throws RejectedException if the receipt is malformed or its version is unsupported
   */
  public static Receipt parse(byte[] receipt) throws RejectedException {
    byte[] bytes = receipt.clone();
    int length = ReceiptProof.measure(bytes);
    byte[] signature = Arrays.copyOfRange(bytes, length, bytes.length);
    return new Receipt(Arrays.copyOf(bytes, length), signature, SignatureInfo.parse(signature));
  }

  /** Returns the encoded receipt, which is all that has to be stored. */
  public byte[] bytes() {
    byte[] bytes = Arrays.copyOf(proof, proof.length + signature.length);
    System.arraycopy(signature, 0, bytes, proof.length, signature.length);
    return bytes;
  }

  /**
   * Verifies that this group stamped this digest, with one pairing check on the calling thread.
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
   * @param group the verifier's name for the group. Trust only rosters under this name, because
   *     with an ordinary key no witness has checked the time
   * @throws IllegalArgumentException unless the digest has 32 bytes
   */
  public CompletableFuture<Verified> verify(Verifier verifier, String group, byte[] digest) {
    return verifier.verify(group, message(digest), signature);
  }

  /**
   * Returns the message that {@link #signature} must sign if this is a receipt for the digest. Pass
   * both to a {@link Verifier} to defer verification or to verify a backlog.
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

  /** Returns the number of digests in the receipt's tree. This is a claim until verified. */
  public int treeSize() {
    return ReceiptProof.size(proof);
  }

  /** Returns the digest's index in that tree, from 0. This is a claim until verified. */
  public int index() {
    return ReceiptProof.index(proof);
  }
}
