package org.splicesig.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.RejectedException;
import org.splicesig.RejectedException.Reason;
import org.splicesig.UndecidedException;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustedKey;

/**
 * Indexes a resolver's keys and creates the exceptions that both verifiers throw. No message names
 * the signer, because an adversary may choose that name and messages get logged.
 */
public final class TrustChecks {
  private static final int MAX_KEYS = 1024;

  private TrustChecks() {}

  /** Indexes a resolver's answer, and throws an unchecked exception if it is unusable. */
  public static Map<KeyId, TrustedKey> byId(List<TrustedKey> keys) {
    Require.inRange("the number of a signer's keys", keys.size(), 0, MAX_KEYS);
    Map<KeyId, TrustedKey> byId = new HashMap<>();
    for (TrustedKey key : keys) {
      byId.merge(key.key().id(), key, (first, later) -> later.revoked() ? later : first);
    }
    return byId;
  }

  public static RejectedException unknownKey(KeyId id) {
    return new RejectedException(Reason.UNKNOWN_KEY, "the expected signer has no key " + id);
  }

  public static RejectedException revoked(KeyId id) {
    return new RejectedException(Reason.KEY_REVOKED, "key " + id + " is revoked");
  }

  public static RejectedException notValidThen(Entry entry) {
    return new RejectedException(
        Reason.KEY_NOT_VALID_THEN, "key " + entry.keyId() + " was not valid at " + entry.time());
  }

  public static RejectedException badSeal(KeyId id) {
    return new RejectedException(Reason.BAD_SEAL, "the seal was not made by key " + id);
  }

  public static UndecidedException lookupFailed(Throwable cause) {
    return new UndecidedException(
        UndecidedException.Reason.KEY_LOOKUP_FAILED,
        "the signer's keys could not be looked up",
        PluginCalls.unwrap(cause));
  }
}
