package org.splicesig.cli.sign;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.UUID;

/** Writes a file of one base64 line, so that a reader finds the old one or the new one, whole. */
final class SignatureFile {
  private SignatureFile() {}

  static void write(String name, byte[] signature) throws IOException {
    Path target = Path.of(name);
    // Not createTempFile: a signature is public, and should get the usual permissions.
    Path draft = target.resolveSibling(".splicesig-" + UUID.randomUUID());
    byte[] line = (Base64.getEncoder().encodeToString(signature) + "\n").getBytes(US_ASCII);
    FileChannel channel = FileChannel.open(draft, CREATE_NEW, WRITE);
    try {
      try (channel) {
        Channels.newOutputStream(channel).write(line);
        // A sync costs far more than a signature, so it is spent where a crash could destroy one.
        if (Files.exists(target)) {
          channel.force(false);
        }
      }
      Files.move(draft, target, ATOMIC_MOVE);
    } catch (IOException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
  }
}
