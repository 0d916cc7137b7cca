package org.splicesig.cosign;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.bls.BlsPublicKey;
import org.splicesig.cosign.bls.BlsSecretKey;
import org.splicesig.cosign.bls.BlsSignature;
import org.splicesig.cosign.store.MemberFields;
import org.splicesig.grpc.client.ServerAddress;
import org.splicesig.internal.keyfile.DurableFiles;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.KeyFormatException;

/**
 * One member of a witness group: a name, a public key with a verified proof of possession, and an
 * optional address. Immutable and thread-safe. Members are equal when all three parts are.
 *
 * <p>A name has 1 to 32 ASCII letters, digits and {@code . _ @ -}, and starts with a letter or
 * digit. An address is {@code HOST:PORT} or {@code [IPV6]:PORT}. The proof covers neither.
 */
public final class Member {
  private static final String REMEDY = "Use the NAME.member that 'splicesig witness keygen' wrote";

  private final String name;
  private final BlsPublicKey key;
  private final byte[] proof;
  private final @Nullable String address;

  private Member(String name, BlsPublicKey key, byte[] proof, @Nullable String address) {
    MemberFields.name(name);
    if (address != null) {
      ServerAddress.parse(address);
    }
    this.name = name;
    this.key = key;
    this.proof = proof;
    this.address = address;
  }

  static Member of(String name, BlsSecretKey secret, @Nullable String address) {
    return new Member(name, secret.publicKey(), secret.provePossession().bytes(), address);
  }

  /**
   * Reads a {@code .member} file and checks its proof.
   *
   * @throws KeyFormatException unless the file holds exactly one valid member
   */
  public static Member read(Path file) throws IOException {
    return DurableFiles.read(file, Member::parse);
  }

  /** As {@link #read}, from a file's content. */
  public static Member parse(byte[] content) throws KeyFormatException {
    List<FramedFile.Line> lines = new FramedFile(content).body(FramedFile.MEMBER, REMEDY);
    if (lines.size() > 1) {
      throw lines.get(1).refuse("a .member file has only one line\n" + REMEDY);
    }
    return parse(lines.get(0));
  }

  static Member parse(FramedFile.Line line) throws KeyFormatException {
    List<String> words = line.words();
    try {
      if (!words.get(0).equals(FramedFile.MEMBER) || words.size() < 4 || words.size() > 5) {
        throw new IllegalArgumentException("expected 'member NAME KEY PROOF [ADDRESS]'");
      }
      Member member =
          new Member(
              words.get(1),
              BlsPublicKey.parse(MemberFields.bytes(words.get(2))),
              MemberFields.bytes(words.get(3)),
              words.size() == 5 ? words.get(4) : null);
      BlsSignature proof = BlsSignature.parse(member.proof);
      if (proof == null || !member.key.verifyPossession(proof)) {
        throw new IllegalArgumentException(
            "the key of " + member.name + " has no valid proof of possession");
      }
      return member;
    } catch (IllegalArgumentException e) {
      throw line.refuse(e.getMessage() + "\nCopy the member's line again, whole and on one line");
    }
  }

  /** Returns the name, which is safe to print. */
  public String name() {
    return name;
  }

  /** Returns where the other members reach this one. */
  public Optional<String> address() {
    return Optional.ofNullable(address);
  }

  /** Returns the line {@code member NAME KEY PROOF [ADDRESS]}, with a final line feed. */
  String toText() {
    Base64.Encoder base64 = Base64.getEncoder();
    return String.join(
            " ",
            FramedFile.MEMBER,
            name,
            base64.encodeToString(key.bytes()),
            base64.encodeToString(proof))
        + (address == null ? "\n" : " " + address + "\n");
  }

  /**
   * Writes the line {@code member NAME KEY PROOF [ADDRESS]} to a new file.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   */
  public void write(Path file) throws IOException {
    DurableFiles.create(file, toText().getBytes(US_ASCII));
  }

  BlsPublicKey key() {
    return key;
  }

  Member withoutAddress() {
    return new Member(name, key, proof, null);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Member member
        && key.equals(member.key)
        && name.equals(member.name)
        && address().equals(member.address());
  }

  @Override
  public int hashCode() {
    return key.hashCode();
  }

  @Override
  public String toString() {
    return address == null ? name : name + " at " + address;
  }
}
