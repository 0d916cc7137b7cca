package org.splicesig.threshold;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.client.ServerAddress;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.internal.keyfile.MemberFields;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.net.Contact;
import org.splicesig.threshold.store.ThresholdFiles;

/**
 * A party or coordinator, as a roster lists it. Get one from a {@link ThresholdIdentity} or a file.
 * Immutable and thread-safe.
 */
public final class ThresholdMember {
  private static final String PARTY = "party";
  private static final String COORDINATOR = "coordinator";
  private static final String REMEDY =
      "Use the NAME.member that 'splicesig threshold identity' wrote";

  final Contact contact;

  ThresholdMember(String name, ByteString key, @Nullable String address) {
    contact =
        new Contact(
            MemberFields.name(name), key, address == null ? null : ServerAddress.parse(address));
  }

  /**
   * Reads a {@code .member} file.
   *
   * @throws KeyFormatException unless the file holds exactly one valid member
   */
  public static ThresholdMember read(Path file) throws IOException {
    return DurableFiles.read(file, ThresholdMember::parse);
  }

  /** As {@link #read}, from a file's content. */
  public static ThresholdMember parse(byte[] content) throws KeyFormatException {
    List<FramedFile.Line> lines = new FramedFile(content).body(ThresholdFiles.MEMBER, REMEDY);
    if (lines.size() != 1) {
      throw new KeyFormatException(
          "a .member file has one member, not " + lines.size() + "\n" + REMEDY);
    }
    return parse(lines.get(0));
  }

  static ThresholdMember parse(FramedFile.Line line) throws KeyFormatException {
    List<String> words = line.words();
    boolean party = words.get(0).equals(PARTY);
    try {
      if (words.size() != (party ? 4 : 3) || !(party || words.get(0).equals(COORDINATOR))) {
        throw new IllegalArgumentException(
            "expected 'party NAME KEY ADDRESS' or 'coordinator NAME KEY'");
      }
      return new ThresholdMember(words.get(1), key(words.get(2)), party ? words.get(3) : null);
    } catch (IllegalArgumentException e) {
      throw line.refuse(e.getMessage() + "\nCopy the member's line again, whole and on one line");
    }
  }

  private static ByteString key(String base64) {
    byte[] encoded = MemberFields.bytes(base64);
    try {
      VerifyingKey key = KeyFiles.parseVerifyingKey(encoded);
      if (key.algorithm().equals(Algorithm.P256.toString())
          && Arrays.equals(key.encoded(), encoded)) {
        return ByteString.copyFrom(encoded);
      }
    } catch (KeyFormatException sameAsBelow) {
      // Discard the parser's message, whose advice is about key files.
    }
    throw new IllegalArgumentException("the member's key is damaged");
  }

  /** Returns the name, which is safe to print. */
  public String name() {
    return contact.name();
  }

  /** Returns where a party is reached. A coordinator has no address. */
  public Optional<String> address() {
    return Optional.ofNullable(contact.address()).map(ServerAddress::toString);
  }

  /**
   * Writes a new {@code .member} file.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   */
  public void write(Path file) throws IOException {
    DurableFiles.create(file, FramedFile.frame(ThresholdFiles.MEMBER, line()).getBytes(US_ASCII));
  }

  String line() {
    String known = name() + " " + Base64.getEncoder().encodeToString(contact.key().toByteArray());
    return address().map(at -> PARTY + " " + known + " " + at).orElse(COORDINATOR + " " + known)
        + "\n";
  }

  @Override
  public String toString() {
    return name() + address().map(at -> " at " + at).orElse(" (coordinator)");
  }
}
