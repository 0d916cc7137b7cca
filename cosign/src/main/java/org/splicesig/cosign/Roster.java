package org.splicesig.cosign;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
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
import org.splicesig.cosign.bls.Backends;
import org.splicesig.cosign.bls.BlsPublicKey;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.bls.KeySet;
import org.splicesig.internal.Require;
import org.splicesig.internal.keyfile.DurableFiles;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.keys.VerifyingKey;

/**
 * A witness group's public key: its members in order, and how many must sign. Member 0 is the
 * authority, without which no seal is good. Immutable and thread-safe.
 *
 * <p>The id, and equality, depend on the threshold and the keys in order. Names and addresses are
 * labels, only as trustworthy as the file that they came in.
 */
public final class Roster extends VerifyingKey {
  /** The most members that a roster has. */
  public static final int MAX_MEMBERS = 4096;

  private static final byte[] PREFIX = "splicesig/roster/v1\0".getBytes(US_ASCII);

  private final int threshold;
  private final List<Member> members;
  private final KeySet keys;
  private volatile @Nullable String keyFile;

  private Roster(int threshold, List<Member> members) {
    super("bls-roster", encode(threshold, members));
    this.threshold = threshold;
    this.members = members;
    this.keys = new KeySet(members.stream().map(Member::key).toList());
  }

  /**
   * Makes a roster whose authority is the first member.
   *
   * @param threshold how many members must sign, counting the authority: from 2 to all
   * @throws IllegalArgumentException for a threshold out of range, a repeated key, a name repeated
   *     in any letter case, more than 4,096 members, or addresses that take the file past 1 MiB
   */
  public static Roster of(int threshold, List<Member> members) {
    List<Member> copy = List.copyOf(members);
    checkCounts(threshold, copy.size());
    checkDistinct(copy);
    if (RosterText.format(threshold, copy).length() > FramedFile.MAX_BYTES) {
      throw new IllegalArgumentException(
          "the members' names and addresses take the roster's file past its limit of 1 MiB");
    }
    return new Roster(threshold, copy);
  }

  /**
   * Reads a roster, and checks every member's proof of possession on the common fork-join pool.
   *
   * @throws KeyFormatException if the content is anything but a whole, valid roster
   */
  public static Roster read(Path file) throws IOException {
    return DurableFiles.read(file, Roster::parse);
  }

  /** As {@link #read}, from a file's content. */
  public static Roster parse(byte[] content) throws KeyFormatException {
    return RosterText.parse(content);
  }

  /** Returns whether a file that starts with these bytes is meant as a roster. */
  public static boolean isRosterFile(byte[] start) {
    return new FramedFile(start).is(FramedFile.ROSTER);
  }

  /** Returns the library that does the BLS arithmetic: {@code blst} or {@code BouncyCastle}. */
  public static String provider() {
    return Backends.name();
  }

  /**
   * Writes the roster, with its addresses, to a new file.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   */
  public void write(Path file) throws IOException {
    DurableFiles.create(file, RosterText.format(threshold, members).getBytes(US_ASCII));
  }

  /** Returns how many members must sign, counting the authority. */
  public int threshold() {
    return threshold;
  }

  /** Returns the members, the authority first. */
  public List<Member> members() {
    return members;
  }

  /** Returns the same key without its members' addresses, which verifiers do not need. */
  public Roster withoutAddresses() {
    return new Roster(threshold, members.stream().map(Member::withoutAddress).toList());
  }

  /**
   * Returns the members that a seal names. This is a mere claim unless the seal itself has been
   * verified.
   *
   * @throws IllegalArgumentException if the seal has the wrong length or a spare bit set
   */
  public List<Member> signers(byte[] seal) {
    BitSet signers = bitmap(seal);
    if (signers == null) {
      throw new IllegalArgumentException("the seal is not one of " + this);
    }
    return signers.stream().mapToObj(members::get).toList();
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

  KeySet keys() {
    return keys;
  }

  /** Returns the index of the member that has this key, or -1. */
  int indexOf(WitnessKey key) {
    return members.stream().map(Member::key).toList().indexOf(key.secret().publicKey());
  }

  /** Encodes a seal, without checking its signature or the threshold. */
  byte[] seal(BitSet signers, BlsSignature aggregate) {
    Require.inRange("the last signer", signers.length() - 1, -1, members.size() - 1);
    return ByteBuffer.allocate(maxSealBytes())
        .put(signers.toByteArray())
        .put(bitmapBytes(), aggregate.bytes())
        .array();
  }

  private @Nullable BitSet bitmap(byte[] seal) {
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

  private static void checkDistinct(List<Member> members) {
    Map<BlsPublicKey, Member> owners = new HashMap<>();
    Set<String> names = new HashSet<>();
    for (Member member : members) {
      Member owner = owners.put(member.key(), member);
      if (owner != null) {
        throw new IllegalArgumentException(
            "the key of " + owner.name() + " is listed again, for " + member.name());
      }
      if (!names.add(member.name().toLowerCase(Locale.ROOT))) {
        throw new IllegalArgumentException("two members have the name " + member.name());
      }
    }
  }

  private static byte[] encode(int threshold, List<Member> members) {
    ByteBuffer encoded =
        ByteBuffer.allocate(PREFIX.length + 2 * Integer.BYTES + members.size() * BlsPublicKey.BYTES)
            .put(PREFIX)
            .putInt(threshold)
            .putInt(members.size());
    members.forEach(member -> encoded.put(member.key().bytes()));
    return encoded.array();
  }
}
