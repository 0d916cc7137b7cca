package org.splicesig.cosign.roster;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.bls.BlsPublicKey;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.bls.KeySet;
import org.splicesig.internal.Require;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.VerifyingKey;

/**
 * A roster as a public key, which checks the group's seals. Immutable and thread-safe.
 *
 * <p>A seal is a bitmap of the signers, and then their aggregate BLS signature. It is valid if the
 * signers include member 0, the authority, and reach the threshold.
 */
public final class RosterKey extends VerifyingKey {
  public static final int MAX_MEMBERS = 4096;

  private static final byte[] PREFIX = "splicesig/roster/v1\0".getBytes(US_ASCII);

  public final int threshold;
  public final List<RosterEntry> members;
  public final KeySet keys;
  private volatile @Nullable String keyFile;

  private RosterKey(int threshold, List<RosterEntry> members) {
    super("bls-roster", encode(threshold, members));
    this.threshold = threshold;
    this.members = members;
    this.keys = new KeySet(members.stream().map(member -> member.key).toList());
  }

  /**
   * Throws {@link IllegalArgumentException} unless the members and threshold make a valid roster.
   */
  public static RosterKey of(int threshold, List<RosterEntry> members) {
    List<RosterEntry> copy = List.copyOf(members);
    checkCounts(threshold, copy.size());
    checkDistinct(copy);
    if (RosterText.format(threshold, copy).length() > FramedFile.MAX_BYTES) {
      throw new IllegalArgumentException(
          "the members' names and addresses take the roster's file past its limit of 1 MiB");
    }
    return new RosterKey(threshold, copy);
  }

  public RosterKey withoutAddresses() {
    return new RosterKey(threshold, members.stream().map(RosterEntry::withoutAddress).toList());
  }

  @Override
  public boolean verifySeal(byte[] data, byte[] seal) {
    BitSet signers = bitmap(seal);
    if (signers == null || !signers.get(0) || signers.cardinality() < threshold) {
      return false;
    }
    BlsSignature aggregate =
        BlsSignature.parse(Arrays.copyOfRange(seal, bitmapBytes(), seal.length));
    return aggregate != null && keys.verify(signers, data, aggregate);
  }

  /** Returns the length of every seal. */
  @Override
  public int maxSealBytes() {
    return bitmapBytes() + BlsSignature.BYTES;
  }

  /** Returns the roster's file without addresses. */
  @Override
  public Optional<String> keyFile() {
    String text = keyFile;
    if (text == null) {
      text = RosterText.format(threshold, withoutAddresses().members);
      keyFile = text;
    }
    return Optional.of(text);
  }

  /** Encodes a seal, without checking its signature or the threshold. */
  public byte[] seal(BitSet signers, BlsSignature aggregate) {
    Require.inRange("the last signer", signers.length() - 1, -1, members.size() - 1);
    return ByteBuffer.allocate(maxSealBytes())
        .put(signers.toByteArray())
        .put(bitmapBytes(), aggregate.bytes())
        .array();
  }

  /**
   * Returns the signers that a seal names, or null if it has the wrong length or a spare bit set.
   */
  public @Nullable BitSet bitmap(byte[] seal) {
    if (seal.length != maxSealBytes()) {
      return null;
    }
    BitSet signers = BitSet.valueOf(ByteBuffer.wrap(seal, 0, bitmapBytes()));
    return signers.length() <= members.size() ? signers : null;
  }

  private int bitmapBytes() {
    return (members.size() + 7) / 8;
  }

  static void checkCounts(int threshold, int members) {
    Require.inRange("the number of members", members, 2, MAX_MEMBERS);
    Require.inRange("the threshold", threshold, 2, members);
  }

  private static void checkDistinct(List<RosterEntry> members) {
    Map<BlsPublicKey, RosterEntry> owners = new HashMap<>();
    Set<String> names = new HashSet<>();
    for (RosterEntry member : members) {
      RosterEntry owner = owners.put(member.key, member);
      if (owner != null) {
        throw new IllegalArgumentException(
            "the key of " + owner.name + " is listed again, for " + member.name);
      }
      if (!names.add(member.name.toLowerCase(Locale.ROOT))) {
        throw new IllegalArgumentException("two members have the name " + member.name);
      }
    }
  }

  private static byte[] encode(int threshold, List<RosterEntry> members) {
    ByteBuffer encoded =
        ByteBuffer.allocate(PREFIX.length + 2 * Integer.BYTES + members.size() * BlsPublicKey.BYTES)
            .put(PREFIX)
            .putInt(threshold)
            .putInt(members.size());
    members.forEach(member -> encoded.put(member.key.bytes()));
    return encoded.array();
  }
}
