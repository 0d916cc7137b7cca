package org.splicesig.keys;

import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Trusted keys in memory. A signer may have several. Thread-safe.
 *
 * <p>A verifier that is given the store itself reads it for every verdict, so a change applies as
 * soon as its call returns. If another resolver wraps the store, its answers are cached like any
 * resolver's.
 */
public final class TrustStore implements KeyResolver {
  /** The inner maps are replaced and never changed, so that readers need no lock. */
  private final Map<String, Map<KeyId, TrustedKey>> signers = new ConcurrentHashMap<>();

  private final Set<Map.Entry<String, KeyId>> revoked = new HashSet<>();
  private final Set<String> revokedSigners = new HashSet<>();

  /** Creates a store that trusts nobody. */
  public TrustStore() {}

  /** Trusts a key for all time, and returns this store. */
  public TrustStore add(String signer, VerifyingKey key) {
    return add(signer, TrustedKey.of(key));
  }

  /** Trusts a key, or changes its terms, and returns this store. A revoked key stays revoked. */
  public synchronized TrustStore add(String signer, TrustedKey key) {
    Map<KeyId, TrustedKey> keys = new LinkedHashMap<>(signers.getOrDefault(signer, Map.of()));
    put(signer, key, keys);
    signers.put(signer, keys);
    return this;
  }

  /** Replaces all of a signer's keys atomically. A revoked key stays revoked. */
  public synchronized void replace(String signer, Collection<TrustedKey> newKeys) {
    Map<KeyId, TrustedKey> keys = new LinkedHashMap<>();
    newKeys.forEach(key -> put(signer, key, keys));
    if (keys.isEmpty()) {
      signers.remove(signer);
    } else {
      signers.put(signer, keys);
    }
  }

  private void put(String signer, TrustedKey key, Map<KeyId, TrustedKey> keys) {
    Map.Entry<String, KeyId> name = Map.entry(signer, key.key().id());
    if (key.revoked() || revokedSigners.contains(signer)) {
      revoked.add(name);
    }
    keys.put(name.getValue(), revoked.contains(name) ? key.asRevoked() : key);
  }

  /**
   * Revokes one of a signer's keys for the life of this store, even if it is added only later.
   *
   * @return whether the signer has such a key now
   */
  public synchronized boolean revoke(String signer, KeyId id) {
    revoked.add(Map.entry(signer, id));
    Optional<TrustedKey> key = find(signer, id);
    key.ifPresent(found -> add(signer, found));
    return key.isPresent();
  }

  /** Revokes all of a signer's keys for the life of this store, future ones included. */
  public synchronized void revoke(String signer) {
    revokedSigners.add(Objects.requireNonNull(signer, "signer"));
    replace(signer, signers.getOrDefault(signer, Map.of()).values());
  }

  /** Returns the signer's key with this id, revoked or not. */
  public Optional<TrustedKey> find(String signer, KeyId id) {
    Objects.requireNonNull(id, "id");
    return Optional.ofNullable(signers.getOrDefault(signer, Map.of()).get(id));
  }

  @Override
  public CompletionStage<List<TrustedKey>> resolve(String signer) {
    return CompletableFuture.completedFuture(
        List.copyOf(signers.getOrDefault(signer, Map.of()).values()));
  }
}
