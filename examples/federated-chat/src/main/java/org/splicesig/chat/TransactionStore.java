package org.splicesig.chat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Stores transactions by name, one file each, in place of a database table. Not thread-safe. */
final class TransactionStore {
  private static final String SUFFIX = ".posts";

  private final Path directory;

  TransactionStore(Path directory) throws IOException {
    this.directory = Files.createDirectories(directory);
  }

  void write(String name, Transaction transaction) throws IOException {
    CrashSafeFiles.write(directory.resolve(name + SUFFIX), transaction.encode());
  }

  Transaction read(String name) throws IOException {
    return Transaction.decode(Files.readAllBytes(directory.resolve(name + SUFFIX)));
  }

  void remove(String name) throws IOException {
    Files.delete(directory.resolve(name + SUFFIX));
  }

  List<String> names() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(file -> file.endsWith(SUFFIX))
          .map(file -> file.replace(SUFFIX, ""))
          .toList();
    }
  }
}
