package org.splicesig.cosign;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.bls.BlsSecretKey;
import org.splicesig.cosign.roster.RosterEntry;
import org.splicesig.cosign.roster.RosterFiles;
import org.splicesig.group.SecretFile;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.KeyFormatException;

/**
 * The secret BLS12-381 key of one member of a witness group. Immutable and thread-safe.
 *
 * <p>Files and passphrases are treated as by {@link KeyFiles}: unusable content gives a {@link
 * KeyFormatException}, and a supplier is asked only if the key is encrypted.
 */
public final class WitnessKey {
  private static final SecretFile FILE =
      new SecretFile(
          RosterFiles.WITNESS_KEY, "Use the NAME.key that 'splicesig witness keygen' wrote");

  private final BlsSecretKey secret;

  private WitnessKey(BlsSecretKey secret) {
    this.secret = secret;
  }

  /** Makes a new key. */
  public static WitnessKey generate() {
    return new WitnessKey(BlsSecretKey.generate());
  }

  /** Reads a key, asking for its passphrase if it has one. */
  public static WitnessKey read(Path file, Supplier<char @Nullable []> passphrase)
      throws IOException {
    return DurableFiles.read(file, content -> parse(content, passphrase));
  }

  /** As {@link #read}, from a file's content. */
  public static WitnessKey parse(byte[] content, Supplier<char @Nullable []> passphrase)
      throws KeyFormatException {
    byte[] bytes = FILE.open(content, passphrase);
    try {
      return new WitnessKey(BlsSecretKey.parse(bytes));
    } catch (IllegalArgumentException e) {
      throw FramedFile.damaged(RosterFiles.WITNESS_KEY);
    } finally {
      Arrays.fill(bytes, (byte) 0);
    }
  }

  /**
   * Returns this key's entry for a roster, with its proof of possession.
   *
   * @param address where the others reach this member, as {@code HOST:PORT}, or null
   * @throws IllegalArgumentException if the name or address breaks the rules in {@link Member}
   */
  public Member member(String name, @Nullable String address) {
    return new Member(RosterEntry.of(name, secret, address));
  }

  /**
   * Writes the key unencrypted to a new file that only its owner can read.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   */
  public void write(Path file) throws IOException {
    create(file, null);
  }

  /**
   * As {@link #write(Path)}, but encrypted. The caller should wipe the passphrase afterwards.
   *
   * @throws IllegalArgumentException if the passphrase is empty
   */
  public void write(Path file, char[] passphrase) throws IOException {
    create(file, Objects.requireNonNull(passphrase, "passphrase"));
  }

  BlsSecretKey secret() {
    return secret;
  }

  private void create(Path file, char @Nullable [] passphrase) throws IOException {
    byte[] bytes = secret.bytes();
    try {
      FILE.create(file, bytes, passphrase);
    } finally {
      Arrays.fill(bytes, (byte) 0);
    }
  }
}
