package org.splicesig.threshold;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.splicesig.group.LeaderHistory;
import org.splicesig.internal.Require;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.lead.Coordinator;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.protocol.GroupKey;

/**
 * The coordinator of a threshold group: it has t of the parties seal each batch. Thread-safe.
 *
 * <pre>{@code
 * try (ThresholdGroup group = ThresholdGroup.builder(roster, identity, publicKey).build();
 *     Signer signer = SignQueue.create(group)) {
 *   ...
 * }
 * }</pre>
 *
 * <p>It holds no share, connects to parties as it needs them, and does not itself listen. A seal
 * fails, naming the parties at fault, if no set of them signs before the timeout, or at once if one
 * signer bans another. The next seal may still succeed. A queue's epochs must be no longer than
 * 4,096 batches. Absences and bans are logged to {@code org.splicesig.threshold}.
 */
public final class ThresholdGroup implements Sealer, AutoCloseable {
  /** The default for {@link Builder#patience}. */
  public static final Duration DEFAULT_PATIENCE = Duration.ofSeconds(2);

  private final VerifyingKey key;
  private final Coordinator coordinator;

  private ThresholdGroup(Builder builder) {
    MemberDirectory directory = builder.roster.directory;
    key = builder.key;
    coordinator =
        new Coordinator(
            directory,
            GroupKey.of(key),
            builder.identity.tls().dial(directory),
            builder.patienceNanos,
            builder.timeoutNanos);
  }

  /**
   * Returns a builder for the coordinator with this identity.
   *
   * @param publicKey the group's public key, from key generation
   * @throws IllegalArgumentException unless the identity is that of one of the roster's
   *     coordinators, and the key is of the roster's algorithm
   */
  public static Builder builder(
      ThresholdRoster roster, ThresholdIdentity identity, VerifyingKey publicKey) {
    return new Builder(roster, identity, publicKey);
  }

  @Override
  public VerifyingKey publicKey() {
    return key;
  }

  /** Returns 1,024, which limits the history entries that an idle party must be sent. */
  @Override
  public int epochLength() {
    return LeaderHistory.DEFAULT_EPOCH;
  }

  @Override
  public void appended(byte[] head, byte @Nullable [] seal) {
    coordinator.history.appended(head, seal);
  }

  @Override
  public CompletionStage<byte[]> seal(byte[] data) {
    return coordinator.seal(data);
  }

  /** Returns the names of the parties that made the latest seal. A seal does not show them. */
  public List<String> lastSigners() {
    return coordinator.lastSigners();
  }

  /** Fails the seals under way, and ends its connections and threads. Close its queues first. */
  @Override
  public void close() {
    coordinator.close();
  }

  /**
   * A coordinator's settings. Not thread-safe. A duration that is not positive throws {@link
   * IllegalArgumentException} when it is set.
   */
  public static final class Builder {
    private final ThresholdRoster roster;
    private final ThresholdIdentity identity;
    private final VerifyingKey key;
    private long patienceNanos = DEFAULT_PATIENCE.toNanos();
    private long timeoutNanos = Duration.ofSeconds(8).toNanos();

    private Builder(ThresholdRoster roster, ThresholdIdentity identity, VerifyingKey key) {
      roster.placeOf(identity, roster.directory.coordinators(), "coordinator");
      if (!key.algorithm().equals(roster.algorithm().toString())) {
        throw new IllegalArgumentException(
            "the public key is %s, and the roster's is %s\nGive the .pub that 'splicesig threshold keygen' wrote."
                .formatted(key.algorithm(), roster.algorithm()));
      }
      this.roster = roster;
      this.identity = identity;
      this.key = key;
    }

    /**
     * Sets how long to wait for a set of signers before also trying another. The default is 2 s.
     */
    public Builder patience(Duration patience) {
      patienceNanos = Require.positiveNanos("patience", patience);
      return this;
    }

    /** Sets the time limit of a seal. The default is 8 s, below a queue's default seal timeout. */
    public Builder timeout(Duration timeout) {
      timeoutNanos = Require.positiveNanos("timeout", timeout);
      return this;
    }

    /** Returns the group, without yet connecting to anybody. */
    public ThresholdGroup build() {
      return new ThresholdGroup(this);
    }
  }
}
