package org.splicesig.keys;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.EnabledOnOs;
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
    assertArrayEquals(new String[] {"a"}, directory.toFile().list());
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
    assertArrayEquals(new String[0], directory.toFile().list());
  }

  /** So a kill at any moment leaves the whole file or none. Only Linux reports every change. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aFileIsCompleteBeforeItHasItsName() throws Exception {
    try (WatchService watcher = directory.getFileSystem().newWatchService()) {
      directory.register(watcher, ENTRY_MODIFY);
      KeyFiles.write(key, directory.resolve("a.key"));
      KeyFiles.write(key.publicKey(), directory.resolve("a.pub"));
      Files.writeString(directory.resolve("end"), "end");
      Set<String> changed = new HashSet<>();
      while (!changed.contains("end")) {
        WatchKey events = watcher.take();
        events.pollEvents().forEach(event -> changed.add(event.context().toString()));
        events.reset();
      }
      assertFalse(changed.contains("a.key") || changed.contains("a.pub"), changed.toString());
    }
    assertEquals(Set.of("a.key", "a.pub", "end"), Set.of(directory.toFile().list()));
  }

  @Test
  void aFileSystemWithoutLinksWillDo() throws Exception {
    try (FileSystem zip =
        FileSystems.newFileSystem(directory.resolve("a.zip"), Map.of("create", "true"))) {
      Path file = zip.getPath("/a.pub");
      KeyFiles.write(key.publicKey(), file);
      assertThrows(FileAlreadyExistsException.class, () -> KeyFiles.write(key.publicKey(), file));
      assertEquals(key.publicKey(), KeyFiles.readVerifyingKey(file));
    }
  }

  @Test
  void aFailedWriteNamesTheCallersFile() {
    Path file = directory.resolve("missing/a");
    assertEquals(
        file.toString(),
        assertThrows(NoSuchFileException.class, () -> KeyFiles.write(key, file)).getFile());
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
  void aKeyInACommentOfAGroupsFileIsNotRead() {
    String body = Base64.getEncoder().encodeToString(SigningKey.generate().publicKey().encoded());
    String comment = "# -----BEGIN PUBLIC KEY-----" + body + "-----END PUBLIC KEY-----\n";
    assertDoesNotThrow(() -> KeyFiles.parseVerifyingKey(comment.getBytes(US_ASCII)));
    byte[] roster = ("splicesig roster v1\n" + comment + "end\n").getBytes(US_ASCII);
    KeyAssertions.assertMessage("a group's file", () -> KeyFiles.parseVerifyingKey(roster));
    byte[] member = ("member north KEY PROOF\n" + comment).getBytes(US_ASCII);
    KeyAssertions.assertMessage("a group's file", () -> KeyFiles.parseVerifyingKey(member));
  }

  @Test
  void aRosterNeedsItsModule() {
    byte[] roster = "splicesig roster v1\n".getBytes(US_ASCII);
    KeyAssertions.assertMessage(
        "add org.splicesig:witness-verify", () -> KeyFiles.parseVerifyingKey(roster));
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
