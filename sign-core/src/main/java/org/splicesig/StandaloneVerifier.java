package org.splicesig;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Entry;
import org.splicesig.internal.EntryId;
import org.splicesig.internal.HashChecker;
import org.splicesig.internal.Require;
import org.splicesig.internal.ThreadHasher;
import org.splicesig.internal.TrustChecks;
import org.splicesig.internal.bundle.PartClaim;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/**
 * Verifies one message or bundle on the caller's thread, and remembers nothing. That takes one key
 * look-up, and one public-key check for each batch. For many, {@code VerifyQueue} is far cheaper.
 * Thread-safe.
 */
public final class StandaloneVerifier {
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
    Entry entry = new HashChecker(ThreadHasher.get()).check(message, signature).entry();
    requireSealed(entry, trustedKey(keysOf(signer), entry));
    return new Verified(signer, entry.keyId(), entry.time(), true);
  }

  /**
   * Verifies that {@code signer} signed every one of the messages, and throws otherwise.
   *
   * @throws RejectedException if the bundle is not valid for this signer and these messages
   * @throws UndecidedException if a key could not be looked up or used
   * @throws IllegalArgumentException if the signer's name is over 1,024 characters
   */
  public VerifiedBundle verifyBundle(String signer, MessageList messages, byte[] bundle)
      throws RejectedException, UndecidedException {
    Require.name("a signer's name", signer);
    List<PartClaim> parts = PartClaim.check(messages, bundle);
    Function<KeyId, @Nullable TrustedKey> trusted = keysOf(signer);
    Set<EntryId> sealed = new HashSet<>();
    // The second pass checks no seal. It sees a key that was revoked during the first.
    for (int pass = 0; pass < 2; pass++) {
      for (PartClaim part : parts) {
        Entry entry = part.claim().entry();
        try {
          TrustedKey key = trustedKey(trusted, entry);
          if (sealed.add(entry.id())) {
            requireSealed(entry, key);
          }
        } catch (RejectedException e) {
          throw new RejectedException(e, part.range());
        }
      }
    }
    return new VerifiedBundle(parts.stream().map(part -> accepted(signer, part)).toList());
  }

  private static VerifiedBundle.Part accepted(String signer, PartClaim part) {
    Entry entry = part.claim().entry();
    return new VerifiedBundle.Part(
        part.range(), new Verified(signer, entry.keyId(), entry.time(), true));
  }

  private static TrustedKey trustedKey(Function<KeyId, @Nullable TrustedKey> keys, Entry entry)
      throws RejectedException {
    return TrustChecks.require(keys.apply(entry.keyId()), entry.keyId(), entry.time());
  }

  private static void requireSealed(Entry entry, TrustedKey key)
      throws RejectedException, UndecidedException {
    if (!entry.sealedBy(key.key())) {
      throw TrustChecks.badSeal(entry.keyId());
    }
  }

  private Function<KeyId, @Nullable TrustedKey> keysOf(String signer) throws UndecidedException {
    if (keys instanceof TrustStore store) {
      return id -> store.find(signer, id).orElse(null);
    }
    try {
      return TrustChecks.byId(
              keys.resolve(signer).toCompletableFuture().get(lookupNanos, TimeUnit.NANOSECONDS))
          ::get;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw TrustChecks.lookupFailed(e);
    } catch (ExecutionException | TimeoutException | RuntimeException e) {
      throw TrustChecks.lookupFailed(e);
    }
  }
}
