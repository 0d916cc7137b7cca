package org.splicesig.chat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.SignQueue;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;

/**
 * A server's own keys. Thread-safe. The next key is always published ahead of its use, so no peer
 * can meet a signature whose key the server does not list.
 */
final class KeyRing {
  private final Path current;
  private final Path next;
  private final Path published;

  KeyRing(Path directory) throws IOException {
    Files.createDirectories(directory);
    current = directory.resolve("current.key");
    next = directory.resolve("next.key");
    published = directory.resolve("published");
    prepare(current);
    prepare(next);
  }

  synchronized SigningKey current() throws IOException {
    return KeyFiles.readSigningKey(current);
  }

  synchronized byte[] published() throws IOException {
    return Files.readAllBytes(published);
  }

  /** Moves the queue to the next key, and only then retires the old one. */
  synchronized void rotate(SignQueue queue) throws IOException {
    VerifyingKey old = current().publicKey();
    SigningKey fresh = KeyFiles.readSigningKey(next);
    Instant end = queue.rotate(fresh);
    CrashSafeFiles.move(next, current);

    // A retired key stays listed: posts that it signed may wait unverified for a long time.
    List<TrustedKey> keys = listed();
    keys.replaceAll(key -> key.key().equals(old) ? key.withNotAfter(end) : key);
    CrashSafeFiles.write(published, PublishedKeys.encode(keys));
    prepare(next);
  }

  /**
   * Creates the key if it is missing, and publishes it if unlisted. Safe to repeat after a crash.
   */
  private void prepare(Path file) throws IOException {
    if (!Files.exists(file)) {
      KeyFiles.write(SigningKey.generate(), file);
    }
    VerifyingKey key = KeyFiles.readVerifyingKey(file);
    List<TrustedKey> keys = listed();
    if (keys.stream().noneMatch(listed -> listed.key().equals(key))) {
      keys.add(TrustedKey.of(key));
      CrashSafeFiles.write(published, PublishedKeys.encode(keys));
    }
  }

  private List<TrustedKey> listed() throws IOException {
    return Files.exists(published) ? PublishedKeys.decode(published()) : new ArrayList<>();
  }
}
