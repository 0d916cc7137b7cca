package org.splicesig.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.UndecidedException;
import org.splicesig.VerificationException;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;

/**
 * Turns the verdicts on a bundle's parts into the bundle's own. Called under the queue's lock,
 * before that lock is released after any part's verdict.
 */
final class BundleDecider {
  /** Exactly one of the two is null. */
  record Outcome(@Nullable VerifiedBundle verified, @Nullable VerificationException failure) {}

  private final VerifyAccounting accounting;
  private final KeyStateTable keyStates;

  BundleDecider(VerifyAccounting accounting, KeyStateTable keyStates) {
    this.accounting = accounting;
    this.keyStates = keyStates;
  }

  /** Decides the bundles whose last needed part has just got its verdict. */
  void decideReady() {
    for (PendingBundle bundle; (bundle = accounting.takeChangedBundle()) != null; ) {
      Outcome outcome = bundle.parts.isEmpty() ? null : decide(bundle);
      if (outcome != null) {
        accounting.bundleDecided(bundle, outcome.verified, outcome.failure);
      }
    }
  }

  /** Returns a bundle's outcome and frees its parts, or returns null if a needed part waits. */
  @Nullable Outcome decide(PendingBundle bundle) {
    withdrawFrom(bundle, bundle.needed);
    for (; bundle.firstQueued < bundle.needed; bundle.firstQueued++) {
      if (bundle.parts.get(bundle.firstQueued).queued) {
        return null;
      }
    }
    Outcome outcome = judge(bundle.parts.subList(0, bundle.needed));
    free(bundle);
    return outcome;
  }

  /** Reads each accepted part's key again, since it may have been revoked while others waited. */
  private Outcome judge(List<PendingPart> parts) {
    VerificationException last = parts.get(parts.size() - 1).failure;
    List<VerifiedBundle.Part> accepted = new ArrayList<>(parts.size());
    for (PendingPart part : parts) {
      try {
        if (part.failure != null) {
          throw part.failure;
        }
        Verified verified = Objects.requireNonNull(part.verified);
        // The signer's keys are known whenever a part has just been accepted. They can be absent
        // only when the last part has failed, and then its failure stands.
        if (!keyStates.reconfirm(verified) && last == null) {
          throw new UndecidedException(
              UndecidedException.Reason.UNAVAILABLE, "the signer's keys are not known", null);
        }
        accepted.add(new VerifiedBundle.Part(part.range, verified));
      } catch (RejectedException e) {
        return new Outcome(null, new RejectedException(e, part.range));
      } catch (VerificationException e) {
        return new Outcome(null, e);
      }
    }
    return new Outcome(new VerifiedBundle(accepted), null);
  }

  /** Removes a bundle whose caller has completed its future, unless it is already decided. */
  void withdraw(PendingBundle bundle) {
    if (!bundle.parts.isEmpty()) {
      withdrawFrom(bundle, 0);
      free(bundle);
      accounting.cancelled(bundle.messages);
    }
  }

  /** Parts after a failed one cannot change the verdict, so no check is spent on them. */
  private void withdrawFrom(PendingBundle bundle, int first) {
    for (; bundle.lastQueued >= first; bundle.lastQueued--) {
      PendingPart part = bundle.parts.get(bundle.lastQueued);
      if (part.queued && keyStates.withdraw(part)) {
        accounting.hold(part);
      }
    }
  }

  private void free(PendingBundle bundle) {
    accounting.waiting.add(-bundle.messages, -(long) bundle.parts.size() * PendingPart.BYTES);
    bundle.parts = List.of();
  }
}
