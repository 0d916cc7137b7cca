package org.splicesig.cosign;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.bls.KeySet;
import org.splicesig.cosign.roster.RosterFiles;
import org.splicesig.cosign.roster.RosterKey;
import org.splicesig.cosign.roster.RosterText;
import org.splicesig.internal.io.DurableFiles;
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
  public static final int MAX_MEMBERS = RosterKey.MAX_MEMBERS;

  private final RosterKey key;
  private final List<Member> members;

  private Roster(RosterKey key) {
    super(key.algorithm(), key.encoded());
    this.key = key;
    members = key.members.stream().map(Member::new).toList();
  }

  /**
   * Makes a roster whose authority is the first member.
   *
   * @param threshold how many members must sign, counting the authority: from 2 to all
   * @throws IllegalArgumentException for a threshold out of range, a repeated key, a name repeated
   *     in any letter case, more than 4,096 members, or addresses that take the file past 1 MiB
   */
  public static Roster of(int threshold, List<Member> members) {
    return new Roster(
        RosterKey.of(threshold, members.stream().map(member -> member.entry).toList()));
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
    return new Roster(RosterText.parse(content));
  }

  /** Returns whether a file that starts with these bytes is meant as a roster. */
  public static boolean isRosterFile(byte[] start) {
    return new FramedFile(start).is(RosterFiles.ROSTER);
  }

  /** Returns the library that does the BLS arithmetic: {@code blst} or {@code BouncyCastle}. */
  public static String provider() {
    return BlsSignature.backendName();
  }

  /**
   * Writes the roster, with its addresses, to a new file.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   */
  public void write(Path file) throws IOException {
    DurableFiles.create(file, RosterText.format(key.threshold, key.members).getBytes(US_ASCII));
  }

  /** Returns how many members must sign, counting the authority. */
  public int threshold() {
    return key.threshold;
  }

  /** Returns the members, the authority first. */
  public List<Member> members() {
    return members;
  }

  /** Returns the same key without its members' addresses, which verifiers do not need. */
  public Roster withoutAddresses() {
    return new Roster(key.withoutAddresses());
  }

  /**
   * Returns the members that a seal names. This is a mere claim unless the seal itself has been
   * verified.
   *
   * @throws IllegalArgumentException if the seal has the wrong length or a spare bit set
   */
  public List<Member> signers(byte[] seal) {
    BitSet signers = key.bitmap(seal);
    if (signers == null) {
      throw new IllegalArgumentException("the seal is not one of " + this);
    }
    return signers.stream().mapToObj(members::get).toList();
  }

  @Override
  public boolean verifySeal(byte[] data, byte[] seal) {
    return key.verifySeal(data, seal);
  }

  /** Returns the length of every seal. */
  @Override
  public int maxSealBytes() {
    return key.maxSealBytes();
  }

  /** Returns the roster's file without addresses. */
  @Override
  public Optional<String> keyFile() {
    return key.keyFile();
  }

  KeySet keys() {
    return key.keys;
  }

  /** Returns the index of the member that has this key, or -1. */
  int indexOf(WitnessKey key) {
    return members.stream()
        .map(member -> member.entry.key)
        .toList()
        .indexOf(key.secret().publicKey());
  }

  /** Encodes a seal, without checking its signature or the threshold. */
  byte[] seal(BitSet signers, BlsSignature aggregate) {
    return key.seal(signers, aggregate);
  }
}
