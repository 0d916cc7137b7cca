package org.splicesig.internal.io;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@DisabledOnOs(value = OS.WINDOWS, disabledReason = "needs signals, and directories that sync")
class DurableFilesTest {
  private static final byte[] NEW = "new".getBytes(US_ASCII);

  @TempDir Path dir;
  private final List<String> actions = new ArrayList<>();

  private Path recorded(String name) throws IOException {
    Path root = dir.toRealPath();
    return WatchedFiles.watch(
        root.resolve(name),
        (action, path) ->
            actions.add(
                action + " /" + root.relativize(path).toString().replaceAll(".*tmp", "draft")));
  }

  private Path failing(String name, String failedAction, String reason) {
    return WatchedFiles.watch(
        dir.resolve(name),
        (action, path) -> {
          if (action.equals(failedAction)) {
            throw new IOException(reason);
          }
        });
  }

  private List<String> names() throws IOException {
    try (Stream<Path> files = Files.list(dir)) {
      return files.map(file -> file.getFileName().toString()).sorted().toList();
    }
  }

  @Test
  void contentIsSyncedBeforeItIsNamedAndTheNameAfter() throws IOException {
    DurableFiles.create(recorded("a"), NEW);
    assertEquals(List.of("write /draft", "sync /draft", "link /a", "sync directory /"), actions);
    actions.clear();
    DurableFiles.replaceOwnerOnly(recorded("a"), NEW);
    assertEquals(List.of("write /draft", "sync /draft", "move /a", "sync directory /"), actions);
    assertEquals(List.of("a"), names());
  }

  @Test
  void eachNewDirectoryIsPrivateAndItsParentIsSynced() throws IOException {
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwxr-xr-x"));
    DurableFiles.createPrivateDirectories(recorded("a/b"));
    DurableFiles.createPrivateDirectories(recorded("a/b"));
    assertEquals(
        List.of("mkdir /a", "sync directory /", "mkdir /a/b", "sync directory /a"), actions);
    assertEquals("rwxr-xr-x rwx------ rwx------", mode("") + " " + mode("a") + " " + mode("a/b"));

    Files.writeString(dir.resolve("file"), "old");
    assertThrows(
        FileAlreadyExistsException.class,
        () -> DurableFiles.createPrivateDirectories(dir.resolve("file/below")));
  }

  private String mode(String name) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(dir.resolve(name)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"write", "sync", "sync directory"})
  void aFailureNamesTheFileAndLeavesNothing(String action) throws IOException {
    Path file = failing("a", action, "No space left on device");
    String reason =
        (action.equals("sync directory") ? "cannot sync the directory " + dir + ": " : "")
            + "No space left on device";
    assertEquals(
        file + ": " + reason,
        assertThrows(FileSystemException.class, () -> DurableFiles.createOwnerOnly(file, NEW))
            .getMessage());
    assertEquals(List.of(), names());

    Files.writeString(dir.resolve("a"), "old");
    assertThrows(FileSystemException.class, () -> DurableFiles.replaceOwnerOnly(file, NEW));
    assertEquals(List.of("a"), names());
    assertEquals(
        action.equals("sync directory") ? "new" : "old", Files.readString(dir.resolve("a")));
  }

  @Test
  void aDirectoryWhoseNameCannotBeSyncedIsNotLeftForASecondAttempt() throws IOException {
    Path directory = failing("a/b", "sync directory", "Input/output error");
    assertThrows(FileSystemException.class, () -> DurableFiles.createPrivateDirectories(directory));
    assertEquals(List.of(), names());
  }

  @Test
  void aMissingDirectoryIsReportedUnderTheFilesOwnName() {
    Path file = dir.resolve("absent/a");
    assertEquals(
        file.toString(),
        assertThrows(NoSuchFileException.class, () -> DurableFiles.create(file, NEW)).getFile());
  }

  @Test
  void aFileSystemWithNoLinksOrNoDirectorySyncIsUsable() throws IOException {
    DurableFiles.create(failing("a", "link", "Operation not permitted"), NEW);
    DurableFiles.create(failing("b", "sync directory", "Invalid argument"), NEW);
    assertEquals(List.of("a", "b"), names());
    assertEquals("new", Files.readString(dir.resolve("a")));
  }

  @Test
  void aFileThatAppearsDuringTheWriteIsKept() throws IOException {
    Path rival = dir.resolve("a");
    Path file = WatchedFiles.watch(rival, (action, path) -> Files.writeString(rival, "old"));
    assertThrows(FileAlreadyExistsException.class, () -> DurableFiles.create(file, NEW));
    assertEquals("old", Files.readString(rival));
    assertEquals(List.of("a"), names());
  }

  /** Stops for good in the middle of one write, and makes another from a shutdown hook. */
  static final class Child {
    private Child() {}

    public static void main(String[] args) throws IOException {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> create(Path.of(args[0], "hook"))));
      create(
          WatchedFiles.watch(
              Path.of(args[0], "main"),
              (action, path) -> {
                System.out.println(action);
                new Semaphore(0).acquireUninterruptibly();
              }));
    }

    private static void create(Path file) {
      try {
        DurableFiles.create(file, NEW);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Test
  void sigtermLeavesNoTemporaryFileAndAShutdownHookCanStillWrite() throws Exception {
    Process child =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                dir.toString())
            .start();
    try {
      assertEquals("write", child.inputReader().readLine());
      assertEquals(1, names().size());
      child.destroy();
      assertEquals(128 + 15, child.waitFor());
      assertEquals(List.of("hook"), names());
    } finally {
      child.destroyForcibly();
    }
  }
}
