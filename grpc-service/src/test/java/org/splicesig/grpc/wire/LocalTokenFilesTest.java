package org.splicesig.grpc.wire;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.grpc.wire.LocalTokenFiles.Entry;

class LocalTokenFilesTest {
  private static final InetSocketAddress V4 = new InetSocketAddress(NetUtil.LOCALHOST4, 7);
  private static final InetSocketAddress V6 = new InetSocketAddress(NetUtil.LOCALHOST6, 7);

  @TempDir Path dir;
  private Path first;
  private Path second;
  private String user;
  private LocalTokenFiles files;

  @BeforeEach
  void name() throws IOException {
    first = dir.resolve("first");
    second = dir.resolve("second");
    user = Files.getOwner(dir).getName();
    files = new LocalTokenFiles(List.of(first, second), user, "here");
  }

  private Optional<Entry> find(InetSocketAddress... servers) {
    return files.find(List.of(servers));
  }

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }

  @Test
  void aTokenIsPrivateAndBelongsToOneAddressOfOneMachine() throws IOException {
    Entry entry = files.create(V4);
    assertEquals("rwx------ rw-------", mode(first) + " " + mode(entry.file()));
    try (Stream<Path> all = Files.list(first)) {
      assertEquals(List.of(first.resolve("here_127.0.0.1_7")), all.toList());
    }
    assertFalse(entry.toString().contains(entry.token()));
    assertEquals(Optional.of(entry), find(V4, V6));
    assertEquals(Optional.empty(), find(V6, new InetSocketAddress(NetUtil.LOCALHOST4, 8)));
    assertEquals(
        Optional.empty(), new LocalTokenFiles(List.of(first), user, "there").find(List.of(V4)));
  }

  @Test
  void theNewestOfTwoFilesIsTheLiveOne() throws IOException {
    Files.setLastModifiedTime(files.create(V4).file(), FileTime.fromMillis(0));
    Entry live = new LocalTokenFiles(List.of(second), user, "here").create(V6);
    assertEquals(Optional.of(live), find(V4, V6));
  }

  @Test
  void deletingSparesASuccessor() throws IOException {
    Entry old = files.create(V4);
    Entry successor = files.create(V4);
    assertNotEquals(old.token(), successor.token());
    files.delete(old);
    assertEquals(Optional.of(successor), find(V4));
    files.delete(successor);
    assertFalse(Files.exists(successor.file()));
  }

  @Test
  void aDirectoryThatIsOpenToOthersIsPassedOver() throws IOException {
    Entry exposed = files.create(V4);
    assertTrue(files.holds(exposed));
    Files.setPosixFilePermissions(first, PosixFilePermissions.fromString("rwx-wx---"));
    assertFalse(files.holds(exposed));
    assertEquals(Optional.empty(), find(V4));
    assertEquals(second, files.create(V4).file().getParent());
  }

  @Test
  void anotherUsersDirectoryIsNeitherReadNorWritten() throws IOException {
    Entry theirs = files.create(V4);
    files = new LocalTokenFiles(List.of(first), "somebody-else", "here");
    assertEquals(Optional.empty(), find(V4));
    String message = assertThrows(IOException.class, () -> files.create(V4)).getMessage();
    assertTrue(message.contains(first + " (it belongs to " + user + ")"), message);
    assertEquals(theirs.token() + "\n", Files.readString(theirs.file()));
  }

  @Test
  void noLinkIsFollowed() throws IOException {
    Entry entry = files.create(V4);
    Path elsewhere = Files.move(first, dir.resolve("elsewhere"));
    Files.createSymbolicLink(first, elsewhere);
    assertEquals(Optional.empty(), find(V4));

    Path file = files.create(V4).file();
    assertEquals(second, file.getParent());
    Path secret = elsewhere.resolve(file.getFileName());
    Files.delete(file);
    Files.createSymbolicLink(file, secret);
    assertEquals(Optional.empty(), find(V4));
    Entry replacement = files.create(V4);
    assertEquals(Optional.of(replacement), find(V4));
    assertEquals(entry.token() + "\n", Files.readString(secret));
  }

  @Test
  void aFileThatHoldsSomethingElseIsNotSent() throws IOException {
    Files.writeString(files.create(V4).file(), "another secret\n");
    assertEquals(Optional.empty(), find(V4));
  }

  @Test
  void havingNoDirectoryNamesEachFault() throws IOException {
    Path homeless = dir.resolve("absent/tokens");
    files = new LocalTokenFiles(List.of(homeless, Files.createFile(second)), user, "here");
    assertEquals(
        "cannot keep the token for signing in %s (its parent does not exist) or %s (it is a link or a file, and not a directory)"
            .formatted(homeless, second),
        assertThrows(IOException.class, () -> files.create(V4)).getMessage());
  }
}
