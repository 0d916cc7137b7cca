package org.splicesig.grpc.server;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.splicesig.TimeSource;
import org.splicesig.VerificationException;
import org.splicesig.internal.KeyTable;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.TrustedKey;
import org.splicesig.proto.v1.ErrorCode;

/** The keys that the service signs with and trusts. Thread-safe. */
final class ServiceKeys implements KeyTable {
  private final long memoryBytes;
  private final TimeSource time;
  private volatile Map<String, NamedKey> byName = Map.of();
  private volatile TrustedKeys trusted = TrustedKeys.NONE;

  ServiceKeys(long memoryBytes, TimeSource time) {
    this.memoryBytes = memoryBytes;
    this.time = time;
  }

  /**
   * First trusts new signing keys, then signs with them, and last drops keys that are no longer
   * listed. So a key is trusted before it signs, and until no queued item can use it.
   */
  synchronized void apply(ServiceSettings settings) {
    TrustedKeys next = settings.trusted();
    for (Map.Entry<String, ServiceSettings.Key> entry : settings.keys().entrySet()) {
      String name = entry.getKey();
      Sealer sealer = entry.getValue().sealer();
      if (sealer != null) {
        next = next.with(name, TrustedKey.of(sealer.publicKey()));
        next.terms(name, sealer.publicKey().id())
            .ifPresent(terms -> trusted = trusted.with(name, terms));
      }
    }
    Map<String, NamedKey> before = byName;
    Map<String, NamedKey> now = new LinkedHashMap<>();
    for (String name : new TreeSet<>(settings.keys().keySet())) {
      NamedKey kept = before.get(name);
      now.put(
          name,
          kept != null
              ? kept
              : new NamedKey(name, id -> trusted.terms(name, id), memoryBytes, time));
    }
    before.forEach(
        (name, key) -> {
          if (!now.containsKey(name)) {
            key.update(ServiceSettings.Key.UNUSABLE);
          }
        });
    settings.keys().forEach((name, key) -> Objects.requireNonNull(now.get(name)).update(key));
    byName = now;
    trusted = next;
  }

  @Override
  public TrustedKey find(String signer, KeyId id) throws VerificationException {
    return trusted.find(signer, id);
  }

  @Override
  public CompletionStage<List<TrustedKey>> resolve(String signer) {
    return CompletableFuture.completedFuture(trusted(signer));
  }

  /** Makes every key sign what it has, and what is still to come, without waiting for more. */
  synchronized void stopLingering() {
    all().forEach(NamedKey::stopLingering);
  }

  /** Returns the key that an item names, where an empty name means the default. */
  @Nullable NamedKey find(String name) {
    Map<String, NamedKey> keys = byName;
    if (!name.isEmpty()) {
      return keys.get(name);
    }
    return keys.size() == 1 ? keys.values().iterator().next() : keys.get("default");
  }

  NamedKey usableBy(Caller caller, String name) throws ItemException {
    NamedKey key = find(name);
    // Before saying that there is no such key, so that a client learns nothing of others' keys.
    if (!caller.mayUseKey(key != null ? key.name : name)) {
      throw ItemException.keyDenied();
    }
    if (key == null) {
      throw new ItemException(
          ErrorCode.ERROR_CODE_KEY_NOT_FOUND, "there is no such key; ListKeys gives the names");
    }
    return key;
  }

  /** Returns the signing keys, sorted by name. */
  Collection<NamedKey> all() {
    return byName.values();
  }

  List<TrustedKey> trusted(String signer) {
    return trusted.of(signer);
  }
}
