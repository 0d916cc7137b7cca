package org.splicesig.grpc.config;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.server.Settings;
import org.splicesig.grpc.server.TrustedKeys;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;

/**
 * Works out what is trusted from the keys that one reading of the files lists.
 *
 * <p>A signer's key that is listed twice gets the stricter of each term. A revocation holds for the
 * key under every name. So does a terms file that cannot be read, since it may be a revocation: the
 * key is then suspended, and its messages are undecided.
 */
final class Trust {
  private final Attempt attempt;
  private final Map<String, Map<KeyId, TrustedKey>> signers = new HashMap<>();
  private final Map<KeyId, Path> revokedBeside = new HashMap<>();
  private final Set<KeyId> suspended = new HashSet<>();

  /** By signer and file. The next reading learns here whose key a file held before it was lost. */
  private final Map<String, Map<Path, ListedKey>> listed = new HashMap<>();

  /** The signers that may have more keys than could be read. */
  private final Set<String> incomplete = new HashSet<>();

  private boolean allIncomplete;

  Trust(Attempt attempt) {
    this.attempt = attempt;
  }

  /**
   * Adds a directory that has a folder for each signer.
   *
   * @param place puts the setting that named the directory in front of a fault
   */
  void addDirectory(Path directory, UnaryOperator<String> place) throws IOException {
    SignerDirectory.Content content = attempt.signers(directory);
    if (content.fault() != null) {
      allIncomplete = true;
      attempt.fault(new ConfigException(place.apply(content.fault())));
    }
    for (SignerFolder folder : content.folders()) {
      String signer = folder.signer();
      if (folder.fault() != null) {
        incomplete.add(signer);
        attempt.fault(new ConfigException(place.apply(folder.fault())));
      }
      Map<Path, ListedKey> before = listedBefore().getOrDefault(signer, Map.of());
      for (ListedKey key : folder.keysInView(file -> heldKey(before.get(file)))) {
        add(signer, key, place);
      }
    }
  }

  private static boolean heldKey(@Nullable ListedKey listing) {
    return listing != null && listing.key() != null;
  }

  /** Trusts a key for a signer, on its terms. */
  void add(String signer, ListedKey key, UnaryOperator<String> place) throws IOException {
    restrict(signer, key, place);
    if (key.terms() != null) {
      add(signer, key.terms());
    }
  }

  private void add(String signer, TrustedKey terms) {
    signers
        .computeIfAbsent(signer, absent -> new LinkedHashMap<>(2))
        .merge(terms.key().id(), terms, Terms::stricter);
  }

  /** Applies a key's terms, but trusts it only if something else does. */
  void restrict(String signer, ListedKey key, UnaryOperator<String> place) throws IOException {
    listed.computeIfAbsent(signer, absent -> new HashMap<>(2)).put(key.file(), key);
    if (key.fault() != null) {
      attempt.fault(new ConfigException(place.apply(key.fault())));
    }
    if (key.terms() == null) {
      incomplete.add(signer);
      if (key.key() != null) {
        suspended.add(key.key().id());
      }
    } else if (key.terms().revoked()) {
      revokedBeside.put(key.terms().key().id(), key.file());
    }
  }

  /** Notes that some of a signer's keys could not be read. */
  void markIncomplete(String signer) {
    incomplete.add(signer);
  }

  /** Notes that a fault may have hidden any signer's keys. */
  void markAllIncomplete() {
    allIncomplete = true;
  }

  /** Trusts each signing key as the signer of its name, and returns the outcome. */
  TrustedKeys finish(Map<String, Settings.Key> signing) {
    signing.forEach(
        (name, key) -> {
          if (key.sealer() == null) {
            incomplete.add(name);
          } else {
            add(name, TrustedKey.of(key.sealer().publicKey()));
          }
        });
    listedBefore()
        .forEach(
            (signer, files) -> {
              if (allIncomplete || incomplete.contains(signer)) {
                files.values().forEach(before -> suspendIfLost(signer, before));
              }
            });
    signers.forEach(
        (signer, keys) -> {
          for (ListedKey key : listed.getOrDefault(signer, Map.of()).values()) {
            TrustedKey terms = key.terms();
            if (terms != null && key.hasTerms()) {
              keys.computeIfPresent(terms.key().id(), (id, old) -> Terms.stricter(old, terms));
            }
          }
          keys.replaceAll((id, terms) -> revokedBeside.containsKey(id) ? terms.asRevoked() : terms);
        });
    warnIfBarred(signing);
    return new TrustedKeys(signers, suspended, incomplete, allIncomplete);
  }

  /** A fault must not lift the terms of a key that is also listed somewhere else. */
  private void suspendIfLost(String signer, ListedKey before) {
    Map<Path, ListedKey> files = listed.computeIfAbsent(signer, absent -> new HashMap<>(2));
    ListedKey now = files.get(before.file());
    VerifyingKey key = before.key();
    if (key != null && !heldKey(now)) {
      boolean hasTerms = before.hasTerms() || (now != null && now.hasTerms());
      files.put(before.file(), new ListedKey(before.file(), key, null, hasTerms, null));
      if (hasTerms) {
        suspended.add(key.id());
      }
    }
  }

  private Map<String, Map<Path, ListedKey>> listedBefore() {
    Trust previous = attempt.previousTrust();
    return previous == null ? Map.of() : previous.listed;
  }

  /** Warns of each signing key that its terms keep from signing now. */
  private void warnIfBarred(Map<String, Settings.Key> keys) {
    keys.forEach(
        (name, key) -> {
          if (key.sealer() != null) {
            KeyId id = key.sealer().publicKey().id();
            TrustedKey terms = signers.getOrDefault(name, Map.of()).get(id);
            Path file = revokedBeside.get(id);
            if (file != null) {
              attempt.warnings.add(
                  "key " + name + " cannot sign: it is revoked by the terms beside " + file);
            } else if (terms != null && !terms.covers(attempt.now)) {
              attempt.warnings.add("key " + name + " cannot sign: it is not valid at present");
            }
          }
        });
  }
}
