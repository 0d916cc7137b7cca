package org.splicesig.grpc.config;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;

/** Reads the file beside a key's file that gives the key a period, or revokes it. */
public final class Terms {
  private static final List<String> SUFFIXES = List.of(".yaml", ".yml", ".YAML", ".YML");
  private static final Pattern A_TERM =
      Pattern.compile("(?im)^[{\"']*+(revoked|not_before|not_after)\\b");

  private Terms() {}

  /**
   * Returns the terms that lie beside a key's file. With none, the key is trusted for all time.
   *
   * @throws IOException with a cause and perhaps a remedy, if there are terms that cannot be read
   */
  public static TrustedKey beside(Path keyFile, VerifyingKey key) throws IOException {
    Sources sources = new Sources();
    return read(key, filesBeside(keyFile, sources), sources);
  }

  /**
   * Returns the terms files of a key's file, and watches for others to appear. Those of {@code
   * a.pub} are {@code a.pub.yaml}, and also {@code a.yaml} if it holds a term.
   */
  static List<Path> filesBeside(Path keyFile, Sources sources) {
    List<Path> files = new ArrayList<>();
    for (String suffix : SUFFIXES) {
      Path exact = keyFile.resolveSibling(keyFile.getFileName() + suffix);
      Path shortened = withExtension(keyFile, suffix);
      if (!sources.isAbsent(exact)) {
        files.add(exact);
      }
      if (!shortened.equals(exact) && holdsATerm(shortened, sources)) {
        files.add(shortened);
      }
    }
    return files;
  }

  static Path withExtension(Path file, String extension) {
    return file.resolveSibling(
        String.valueOf(file.getFileName()).replaceFirst("(?<=.)\\.[^.]*$", "") + extension);
  }

  private static boolean holdsATerm(Path file, Sources sources) {
    try {
      return A_TERM.matcher(sources.text(file)).find();
    } catch (ConfigException absentOrSomethingElse) {
      return false;
    }
  }

  /** Returns the stricter of each term in these files. */
  static TrustedKey read(VerifyingKey key, List<Path> files, Sources sources)
      throws ConfigException {
    TrustedKey always = TrustedKey.of(key);
    TrustedKey all = always;
    for (Path file : files) {
      Section terms = section(file, sources);
      Instant start = terms.get("not_before", Scalars::time, always.notBefore());
      Instant end = terms.get("not_after", Scalars::time, always.notAfter());
      if (end.isBefore(start)) {
        throw terms.whole().refuse("not_after is before not_before");
      }
      boolean revoked = terms.get("revoked", Scalars::flag, false);
      all = stricter(all, new TrustedKey(key, start, end, revoked));
    }
    return all;
  }

  /** Returns whether any of these files revokes its key, or cannot be seen not to. */
  static boolean mayRevoke(List<Path> files, Sources sources) {
    try {
      for (Path file : files) {
        if (section(file, sources).get("revoked", Scalars::flag, false)) {
          return true;
        }
      }
      return false;
    } catch (ConfigException unreadable) {
      return true;
    }
  }

  private static Section section(Path file, Sources sources) throws ConfigException {
    return Yaml.read(file, sources).section("not_before", "not_after", "revoked");
  }

  /** Combines two listings of one key. */
  public static TrustedKey stricter(TrustedKey a, TrustedKey b) {
    Instant start = Collections.max(List.of(a.notBefore(), b.notBefore()));
    Instant end = Collections.min(List.of(a.notAfter(), b.notAfter()));
    return new TrustedKey(
        a.key(), start, end.isBefore(start) ? start : end, a.revoked() || b.revoked());
  }
}
