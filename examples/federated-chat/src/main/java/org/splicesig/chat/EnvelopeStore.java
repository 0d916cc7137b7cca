package org.splicesig.chat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** Stores envelopes by name, one file each, in place of a database table. Not thread-safe. */
final class EnvelopeStore {
  private static final String SUFFIX = ".post";

  private final Path directory;

  EnvelopeStore(Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
  }

  void putIfAbsent(String name, Envelope envelope) throws IOException {
    Path file = directory.resolve(name + SUFFIX);
    if (!Files.exists(file)) {
      CrashSafeFiles.write(file, envelope.encode());
    }
  }

  void remove(String name) throws IOException {
    Files.delete(directory.resolve(name + SUFFIX));
  }

  Map<String, Envelope> readAll() throws IOException {
    Map<String, Envelope> envelopes = new HashMap<>();
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + SUFFIX)) {
      for (Path file : files) {
        String name = file.getFileName().toString().replace(SUFFIX, "");
        envelopes.put(name, Envelope.decode(Files.readAllBytes(file)));
      }
    }
    return envelopes;
  }
}
