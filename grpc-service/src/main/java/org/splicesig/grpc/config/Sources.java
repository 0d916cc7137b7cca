package org.splicesig.grpc.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.splicesig.Message;

/**
 * Reads files for one attempt at loading, and remembers a hash of each, or why it could not be
 * read. Content is compared because times and file events both miss a swapped link higher up.
 */
final class Sources {
  private static final int MAX_BYTES = 4 << 20;

  private record Source(Path path, boolean directory) {}

  private final Map<Source, String> seen = new HashMap<>();

  byte[] bytes(Path file) throws ConfigException {
    Source source = new Source(file, false);
    try {
      // A pipe could not be read again, and opening one may block for ever.
      if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
        throw new IOException(Files.isDirectory(file) ? "it is a directory" : "not a regular file");
      }
      try (InputStream in = Files.newInputStream(file)) {
        byte[] content = in.readNBytes(MAX_BYTES + 1);
        if (content.length > MAX_BYTES) {
          throw new IOException("it is larger than 4 MiB");
        }
        note(source, sha256(content));
        return content;
      }
    } catch (IOException e) {
      throw unreadable(source, e);
    }
  }

  /** Reads UTF-8, or UTF-16 that has a byte-order mark, as Windows tools write. */
  String text(Path file) throws ConfigException {
    byte[] content = bytes(file);
    boolean wide = content.length > 1 && (content[0] & 0xFE) == 0xFE;
    Charset charset = wide ? UTF_16 : UTF_8;
    try {
      String text = charset.newDecoder().decode(ByteBuffer.wrap(content)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new ConfigException(file + " is not UTF-8 text\nSave it as UTF-8.");
    } finally {
      Arrays.fill(content, (byte) 0);
    }
  }

  /** Returns a secret as OpenSSL reads it. Spaces may be part of a passphrase. */
  String firstLine(Path file) throws ConfigException {
    String secret = text(file).lines().findFirst().orElse("");
    if (secret.isEmpty()) {
      throw new ConfigException("the first line of " + file + " is empty");
    }
    return secret;
  }

  /** Lists a directory in order, without hidden entries such as a mounted secret's own. */
  List<Path> list(Path directory) throws ConfigException {
    Source source = new Source(directory, true);
    try (Stream<Path> all = Files.list(directory)) {
      List<Path> entries =
          all.filter(entry -> !entry.getFileName().toString().startsWith(".")).sorted().toList();
      note(source, entries.toString());
      return entries;
    } catch (IOException e) {
      throw unreadable(source, e);
    } catch (UncheckedIOException e) {
      throw unreadable(source, e);
    }
  }

  /**
   * Returns whether an optional file or directory is surely not there, and watches for it to
   * appear.
   */
  boolean isAbsent(Path path) {
    if (!Files.notExists(path, NOFOLLOW_LINKS)) {
      return false;
    }
    unreadable(new Source(path, false), new NoSuchFileException(path.toString()));
    return true;
  }

  private ConfigException unreadable(Source source, Exception e) {
    String problem = "cannot read " + source.path + ": " + ConfigException.reason(e);
    note(source, problem);
    return new ConfigException(problem);
  }

  private void note(Source source, String state) {
    seen.merge(source, state, (first, second) -> first.equals(second) ? first : "changing");
  }

  /** Returns the same files and directories as they are now. */
  Sources again() {
    Sources now = new Sources();
    for (Source source : seen.keySet()) {
      try {
        if (source.directory) {
          now.list(source.path);
        } else {
          Arrays.fill(now.bytes(source.path), (byte) 0);
        }
      } catch (ConfigException noted) {
        // Being unreadable is a state like any other.
      }
    }
    return now;
  }

  boolean sameAs(Sources other) {
    return seen.equals(other.seen);
  }

  static String sha256(byte[] content) {
    return HexFormat.of().formatHex(Message.of(content).digest());
  }
}
