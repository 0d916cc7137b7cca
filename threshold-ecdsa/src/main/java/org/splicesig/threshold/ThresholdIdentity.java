package org.splicesig.threshold;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.threshold.net.PinnedTls;
import org.splicesig.threshold.store.IdentitySeed;

/**
 * The secret with which a party or coordinator authenticates itself to other members. It signs no
 * message, and is no part of the group's key. A party also needs its identity to open its share
 * file. Immutable and thread-safe.
 */
public final class ThresholdIdentity {
  final IdentitySeed secret;
  final ByteString publicKey;
  private final java.security.KeyPair pair;

  private ThresholdIdentity(IdentitySeed secret) {
    this.secret = secret;
    pair = secret.identity();
    publicKey = ByteString.copyFrom(pair.getPublic().getEncoded());
  }

  /** Returns a new identity. */
  public static ThresholdIdentity generate() {
    return new ThresholdIdentity(IdentitySeed.generate());
  }

  /**
   * Reads an identity file. It asks for a passphrase only if encrypted, and wipes it after use.
   *
   * @throws KeyFormatException if the file is not an identity, or the passphrase is absent or wrong
   */
  public static ThresholdIdentity read(Path file, Supplier<char @Nullable []> passphrase)
      throws IOException {
    return DurableFiles.read(file, content -> parse(content, passphrase));
  }

  /** As {@link #read}, from a file's content. */
  public static ThresholdIdentity parse(byte[] content, Supplier<char @Nullable []> passphrase)
      throws KeyFormatException {
    return new ThresholdIdentity(IdentitySeed.parse(content, passphrase));
  }

  /**
   * Writes a new file that only its owner can read.
   *
   * @throws FileAlreadyExistsException if the path exists, even as a link
   */
  public void write(Path file) throws IOException {
    secret.write(file, null);
  }

  /**
   * As {@link #write(Path)}, but encrypts the file. The caller should wipe the passphrase.
   *
   * @throws IllegalArgumentException if the passphrase is empty
   */
  public void write(Path file, char[] passphrase) throws IOException {
    secret.write(file, passphrase);
  }

  /**
   * Returns this identity's roster entry as a party that others reach at {@code HOST:PORT}.
   *
   * @throws IllegalArgumentException if the name or address is malformed
   */
  public ThresholdMember party(String name, String address) {
    return new ThresholdMember(name, publicKey, address);
  }

  /**
   * Returns this identity's roster entry as a coordinator, which may ask the parties for seals.
   *
   * @throws IllegalArgumentException if the name is malformed
   */
  public ThresholdMember coordinator(String name) {
    return new ThresholdMember(name, publicKey, null);
  }

  PinnedTls tls() {
    return new PinnedTls(pair);
  }
}
