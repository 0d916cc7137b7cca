package org.splicesig.cli.keys;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.grpc.config.Terms;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;

/**
 * Finds a key's terms under each name that its file has: the one given, every link on the way to
 * the file, and the {@code NAME.pub} beside any of those, which is where a key pair has its terms.
 */
final class KeyTerms {
  private KeyTerms() {}

  /** Returns the stricter of each term, for a key that was read from this file. */
  static TrustedKey of(VerifyingKey key, Path file) throws IOException {
    TrustedKey terms = TrustedKey.of(key);
    for (Path name : names(file)) {
      terms = Terms.stricter(terms, Terms.beside(name, key));
      Path published =
          name.resolveSibling(
              String.valueOf(name.getFileName()).replaceFirst("(?<=.)\\.[^.]*$", "") + ".pub");
      if (!published.equals(name) && !holdsAnotherKey(published, key)) {
        terms = Terms.stricter(terms, Terms.beside(published, key));
      }
    }
    return terms;
  }

  private static List<Path> names(Path file) throws IOException {
    List<Path> names = new ArrayList<>(List.of(file));
    // A link that leads to a regular file is in no loop.
    for (Path name = file; Files.isSymbolicLink(name) && Files.isRegularFile(name); ) {
      name = name.resolveSibling(Files.readSymbolicLink(name));
      names.add(name);
    }
    return names;
  }

  private static boolean holdsAnotherKey(Path file, VerifyingKey key) {
    try {
      return Files.isRegularFile(file) && !KeyFiles.readVerifyingKey(file).id().equals(key.id());
    } catch (IOException unreadable) {
      return false; // Its terms may be this key's, so they apply.
    }
  }
}
