package org.splicesig.keys;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class KeyFilesTest {
  private final SigningKey key = SigningKey.generate();

  @TempDir Path directory;

  @Test
  void nothingIsOverwritten() throws Exception {
    Path file = Files.writeString(directory.resolve("a"), "precious");
    assertThrows(FileAlreadyExistsException.class, () -> KeyFiles.write(key, file));
    assertThrows(FileAlreadyExistsException.class, () -> KeyFiles.write(key.publicKey(), file));
    assertEquals("precious", Files.readString(file));
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aPrivateKeyIsOwnerOnlyAndFollowsNoLink() throws Exception {
    Path file = directory.resolve("a");
    Path link = Files.createSymbolicLink(directory.resolve("link"), file);
    assertThrows(FileAlreadyExistsException.class, () -> KeyFiles.write(key, link));
    KeyFiles.write(key, file);
    assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
  }

  @Test
  void aFailedWriteLeavesNoFile() {
    Path file = directory.resolve("a");
    assertThrows(IllegalArgumentException.class, () -> KeyFiles.write(key, file, new char[0]));
    // An interrupt closes the channel at its first write, after the file has been created.
    Thread.currentThread().interrupt();
    assertThrows(IOException.class, () -> KeyFiles.write(key, file));
    assertTrue(Thread.interrupted());
    assertFalse(Files.exists(file));
  }

  @Test
  void anEncryptedKeyComesBack() throws Exception {
    Path file = directory.resolve("a");
    KeyFiles.write(key, file, "sésame".toCharArray());
    assertEquals(key.publicKey(), KeyFiles.readSigningKey(file, "sésame"::toCharArray).publicKey());
  }

  @Test
  void aPathMayBeAPipe() throws Exception {
    new Programs(directory).run("mkfifo pipe");
    Path pipe = directory.resolve("pipe");
    String text = "padding\n".repeat(20_000) + KeyFiles.toPem(key.publicKey());
    FutureTask<Path> writer = new FutureTask<>(() -> Files.writeString(pipe, text));
    new Thread(writer).start();
    assertEquals(key.publicKey(), KeyFiles.readVerifyingKey(pipe));
    writer.get();
  }

  @Test
  void refusalsNameTheFile() throws Exception {
    Path file = directory.resolve("a");
    assertThrows(NoSuchFileException.class, () -> KeyFiles.readSigningKey(file));
    Files.write(file, new byte[3 << 20]);
    String message =
        assertThrows(KeyFormatException.class, () -> KeyFiles.readSigningKey(file)).getMessage();
    assertTrue(message.startsWith(file + ": found more than 1 MiB"), message);
    message =
        assertThrows(KeyFormatException.class, () -> KeyFiles.readSigningKey(directory))
            .getMessage();
    assertTrue(message.startsWith(directory + ": found a directory"), message);
  }

  @Test
  void otherKindsOfKeyHaveNoPem() {
    VerifyingKey group =
        new VerifyingKey("roster", new byte[1]) {
          @Override
          public boolean verifySeal(byte[] data, byte[] seal) {
            return false;
          }
        };
    assertThrows(IllegalArgumentException.class, () -> KeyFiles.toPem(group));
  }
}
