package org.splicesig.grpc.config;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.KeyFormatException;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;

/**
 * What a public key's file and its terms files say, as far as they could be read.
 *
 * @param key null if the key's file could not be read
 * @param terms null if either file could not be read
 * @param hasTerms whether there is a terms file, which might be a revocation
 * @param fault what to report, unless it has been reported already
 */
record ListedKey(
    Path file,
    @Nullable VerifyingKey key,
    @Nullable TrustedKey terms,
    boolean hasTerms,
    @Nullable String fault) {

  /** Reads a public key's file, and the terms beside it. */
  static ListedKey read(Path file, TrackedFiles sources) {
    return read(file, TermsFiles.filesBeside(file, sources), sources);
  }

  static ListedKey read(Path file, List<Path> termsFiles, TrackedFiles sources) {
    try {
      return of(file, publicKey(file, sources), termsFiles, sources);
    } catch (ConfigException e) {
      return new ListedKey(file, null, null, !termsFiles.isEmpty(), e.getMessage());
    }
  }

  /** Reads the terms of a key that is known already. */
  static ListedKey of(Path file, VerifyingKey key, List<Path> termsFiles, TrackedFiles sources) {
    try {
      TrustedKey terms = TermsFiles.read(key, termsFiles, sources);
      return new ListedKey(file, key, terms, !termsFiles.isEmpty(), null);
    } catch (ConfigException e) {
      return new ListedKey(file, key, null, true, e.getMessage());
    }
  }

  static VerifyingKey publicKey(Path file, TrackedFiles sources) throws ConfigException {
    byte[] content = sources.bytes(file);
    try {
      return KeyFiles.parseVerifyingKey(content);
    } catch (KeyFormatException e) {
      throw new ConfigException(file + ": " + e.getMessage());
    } catch (RuntimeException | LinkageError e) {
      throw new ConfigException(file + ": " + ConfigException.reason(e));
    }
  }

  /** Represents a file whose key is unknown because of a fault that was already reported. */
  static ListedKey unknown(Path file, boolean hasTerms) {
    return new ListedKey(file, null, null, hasTerms, null);
  }

  /** Returns this key as suspended, because a faulty file may have been meant as its terms. */
  ListedKey asSuspended(String why) {
    return terms == null || terms.revoked() ? this : new ListedKey(file, key, null, true, why);
  }
}
