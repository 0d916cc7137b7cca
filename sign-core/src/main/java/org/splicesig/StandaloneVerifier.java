package org.splicesig;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Entry;
import org.splicesig.internal.HashChecker;
import org.splicesig.internal.Require;
import org.splicesig.internal.TrustChecks;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;
import org.splicesig.tree.TreeHasher;

/**
 * Verifies one message on the caller's thread, with one key look-up and one public-key check, and
 * remembers nothing. For many messages, {@code VerifyQueue} is far cheaper. Thread-safe.
 */
public final class StandaloneVerifier {
  private static final ThreadLocal<TreeHasher> HASHER = ThreadLocal.withInitial(TreeHasher::new);

  private final KeyResolver keys;
  private final long lookupNanos;

  /** Creates a verifier that waits up to 10 seconds for the future of a key look-up. */
  public StandaloneVerifier(KeyResolver keys) {
    this(keys, Duration.ofSeconds(10));
  }

  /**
   * Creates a verifier that waits this long for the future of a key look-up.
   *
   * @throws IllegalArgumentException unless the timeout is positive
   */
  public StandaloneVerifier(KeyResolver keys, Duration lookupTimeout) {
    this.keys = Objects.requireNonNull(keys, "keys");
    this.lookupNanos = Require.positiveNanos("lookupTimeout", lookupTimeout);
  }

  /**
   * Verifies that {@code signer} signed {@code message}, and throws otherwise.
   *
   * @param signer the expected signer, as the key resolver names it
   * @throws RejectedException if the signature is not valid for this signer and message
   * @throws UndecidedException if the key could not be looked up or used
   * @throws IllegalArgumentException if the signer's name is over 1,024 characters
   */
  public Verified verify(String signer, Message message, byte[] signature)
      throws RejectedException, UndecidedException {
    Require.name("a signer's name", signer);
    Entry entry = new HashChecker(HASHER.get()).check(message, signature).entry();
    TrustedKey key = find(signer, entry.keyId());
    if (key == null) {
      throw TrustChecks.unknownKey(entry.keyId());
    }
    if (key.revoked()) {
      throw TrustChecks.revoked(entry.keyId());
    }
    if (!key.covers(entry.time())) {
      throw TrustChecks.notValidThen(entry);
    }
    if (!entry.sealedBy(key.key())) {
      throw TrustChecks.badSeal(entry.keyId());
    }
    return new Verified(signer, entry.keyId(), entry.time(), true);
  }

  private @Nullable TrustedKey find(String signer, KeyId id) throws UndecidedException {
    if (keys instanceof TrustStore store) {
      return store.find(signer, id).orElse(null);
    }
    try {
      return TrustChecks.byId(
              keys.resolve(signer).toCompletableFuture().get(lookupNanos, TimeUnit.NANOSECONDS))
          .get(id);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw TrustChecks.lookupFailed(e);
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      throw TrustChecks.lookupFailed(e);
    }
  }
}
