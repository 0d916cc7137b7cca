package org.splicesig.verify;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.VerificationException;
import org.splicesig.internal.TrustChecks;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/** Reads an in-memory key table for every verdict, so that changes to the table apply at once. */
record StoredKeys(KeySource table) implements KeySource {
  static StoredKeys of(TrustStore store) {
    return new StoredKeys(
        (signer, id) -> store.find(signer, id).orElseThrow(() -> TrustChecks.unknownKey(id)));
  }

  @Override
  public @Nullable TrustedKey find(String signer, KeyId id) throws VerificationException {
    return table.find(signer, id);
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // An equal copy only costs taking the lock.
  public BooleanSupplier lease(String signer, TrustedKey key) {
    return () -> {
      try {
        return table.find(signer, key.key().id()) == key;
      } catch (VerificationException gone) {
        return false;
      }
    };
  }
}
