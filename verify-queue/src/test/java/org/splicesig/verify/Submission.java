package org.splicesig.verify;

import java.util.concurrent.CompletableFuture;
import org.splicesig.keys.KeyResolver;

/** A message or a list, as it reaches a verifier. */
sealed interface Submission permits Item, Bundled {
  String signer();

  /** Returns how many messages it has. */
  int size();

  CompletableFuture<?> submitTo(Verifier verifier, String... tags);

  /** Forces what {@link #submitTo} returned. */
  void force(Verifier verifier, CompletableFuture<?> submitted);

  /** Returns the standalone verifier's outcome. */
  CompletableFuture<?> alone(KeyResolver keys);
}
