package org.splicesig.verify;

import java.util.function.BooleanSupplier;
import org.splicesig.RejectedException;
import org.splicesig.internal.Trust;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/** Reads a trust store for every verdict, so that its changes apply at once. */
record StoredKeys(TrustStore store) implements KeySource {
  @Override
  public TrustedKey find(String signer, KeyId id) throws RejectedException {
    return store.find(signer, id).orElseThrow(() -> Trust.unknownKey(id));
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // Equal terms that were set again take the long way.
  public BooleanSupplier lease(String signer, TrustedKey key) {
    return () -> store.find(signer, key.key().id()).orElse(null) == key;
  }
}
