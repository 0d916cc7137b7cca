package org.splicesig.internal.keyfile;

import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.keys.VerifyingKey;

/**
 * One kind of {@link FramedFile}. The module that reads a kind defines it, and lists it in a {@link
 * FileKindProvider}, so that a file given in place of another is named in the error.
 *
 * @param word names the kind in the file's first line
 * @param version the version that is written, or 0 for a file of one line with no frame. Every
 *     version up to it is read
 * @param name what errors call it, with its article
 * @param notAKey follows the name when such a file is given as a key, and ends with a remedy
 * @param publicKey parses such a file if it is a public key, or else is null
 */
public record FileKind(
    String word,
    int version,
    String name,
    String notAKey,
    DurableFiles.@Nullable Parser<VerifyingKey> publicKey) {
  /** The kinds of all the modules that are present. */
  static final class Installed {
    static final List<FileKind> KINDS =
        ServiceLoader.load(FileKindProvider.class, FileKindProvider.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .sorted(Comparator.comparingInt(FileKindProvider::depth).reversed())
            .flatMap(provider -> provider.kinds().stream())
            .toList();

    private Installed() {}
  }
}
