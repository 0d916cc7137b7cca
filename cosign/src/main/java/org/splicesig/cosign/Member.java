package org.splicesig.cosign;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.roster.RosterEntry;
import org.splicesig.cosign.roster.RosterFiles;
import org.splicesig.internal.io.DurableFiles;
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

  final RosterEntry entry;

  Member(RosterEntry entry) {
    this.entry = entry;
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
    List<FramedFile.Line> lines = new FramedFile(content).body(RosterFiles.MEMBER, REMEDY);
    if (lines.size() > 1) {
      throw lines.get(1).refuse("a .member file has only one line\n" + REMEDY);
    }
    return new Member(RosterEntry.parse(lines.get(0)));
  }

  /** Returns the name, which is safe to print. */
  public String name() {
    return entry.name;
  }

  /** Returns where the other members reach this one. */
  public Optional<String> address() {
    return Optional.ofNullable(entry.address);
  }

  /**
   * Writes the line {@code member NAME KEY PROOF [ADDRESS]} to a new file.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   */
  public void write(Path file) throws IOException {
    DurableFiles.create(file, entry.toText().getBytes(US_ASCII));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Member member
        && entry.key.equals(member.entry.key)
        && name().equals(member.name())
        && address().equals(member.address());
  }

  @Override
  public int hashCode() {
    return entry.key.hashCode();
  }

  @Override
  public String toString() {
    return name() + address().map(address -> " at " + address).orElse("");
  }
}
