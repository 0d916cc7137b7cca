package org.splicesig.threshold;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.TimeSource;
import org.splicesig.cosign.history.Examiner;
import org.splicesig.grpc.client.Address;
import org.splicesig.internal.Require;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.net.Directory;
import org.splicesig.threshold.net.Listener;
import org.splicesig.threshold.net.Rpc;
import org.splicesig.threshold.net.Switchboard;
import org.splicesig.threshold.net.Tls;
import org.splicesig.threshold.party.Signatory;
import org.splicesig.threshold.protocol.KeyShare;
import org.splicesig.threshold.store.Records;
import org.splicesig.threshold.store.Recovery;
import org.splicesig.threshold.store.ShareFile;

/**
 * A running party. It helps to sign heads for the roster's coordinators, after a witness's checks,
 * and listens for them and its peers over mutual TLS. Thread-safe.
 *
 * <p>Beside {@code NAME.share} it keeps {@code NAME.bans}, {@code NAME.checks} and {@code
 * NAME.journal}. Refusals and bans are logged to {@code org.splicesig.threshold}.
 */
public final class ThresholdParty implements AutoCloseable {
  private final Directory directory;
  private final VerifyingKey key;
  private final Records records;
  private final Signatory signatory;
  private final Listener listener;

  private ThresholdParty(Builder settings, KeyShare share, Records records) throws IOException {
    this.records = records;
    directory = settings.roster.directory;
    key = share.key().publicKey();
    Tls tls = settings.identity.tls();
    Switchboard board = new Switchboard(directory, share.party(), tls.dial(directory));
    signatory = new Signatory(directory, share, records, board);
    listener = new Listener(tls, settings.address, signatory.routes());
  }

  /**
   * Starts on a party's settings.
   *
   * @throws IllegalArgumentException unless the identity is that of one of the roster's parties
   */
  public static Builder builder(ThresholdRoster roster, ThresholdIdentity identity, Path share) {
    return new Builder(roster, identity, share);
  }

  /** Returns where it listens, until it is closed. */
  public InetSocketAddress address() {
    return listener.address();
  }

  /** Returns the group's public key. */
  public VerifyingKey publicKey() {
    return key;
  }

  /** Returns the names of the parties that this one will never sign with. */
  public List<String> banned() {
    return records.bans.banned().stream().map(directory::name).toList();
  }

  /** Gives the runs under way a few seconds to end, and releases the files. */
  @Override
  public void close() {
    listener.close();
    signatory.close();
    try {
      records.close();
    } catch (IOException e) {
      Rpc.LOG.log(System.Logger.Level.WARNING, "a file failed to close: " + e.getMessage());
    }
  }

  /**
   * A party's settings. Not thread-safe. A wrong value throws {@link IllegalArgumentException} when
   * it is set.
   */
  public static final class Builder {
    private final ThresholdRoster roster;
    private final ThresholdIdentity identity;
    private final int self;
    private final ShareFile file;
    private final Recovery recovery;
    private Address address;
    private Supplier<char @Nullable []> passphrase = () -> null;
    private Duration tolerance = Examiner.DEFAULT_TOLERANCE;
    private TimeSource time = TimeSource.system();

    private Builder(ThresholdRoster roster, ThresholdIdentity identity, Path share) {
      this.roster = roster;
      this.identity = identity;
      self = roster.seat(identity);
      file = new ShareFile(share, identity.secret);
      recovery = new Recovery(roster.directory);
      address = roster.addressOf(self);
    }

    /** Sets {@code HOST:PORT}. The default is the party's address in the roster. */
    public Builder listen(String address) {
      this.address = Address.parse(address);
      return this;
    }

    /** Sets what is asked if the share is encrypted. Its answer is wiped after use. */
    public Builder passphrase(Supplier<char @Nullable []> passphrase) {
      this.passphrase = Objects.requireNonNull(passphrase, "passphrase");
      return this;
    }

    /** Sets how far a head's time may be from this clock, either way. The default is 30 seconds. */
    public Builder tolerance(Duration tolerance) {
      this.tolerance = Duration.ofNanos(Require.positiveNanos("tolerance", tolerance));
      return this;
    }

    /** Sets the clock that heads are checked against. */
    public Builder timeSource(TimeSource time) {
      this.time = Objects.requireNonNull(time, "time");
      return this;
    }

    /** Bans another party as this one starts, for good: for a ban that was lost or never stored. */
    public Builder ban(String name) {
      recovery.ban(peer(name, "banned"));
      return this;
    }

    /**
     * Goes on signing with a party that this one was checking when it crashed. That check may have
     * failed, so use it only for a crash that no peer can have caused. Starting fails if the party
     * needs no pardon, or has had 8.
     */
    public Builder pardon(String name) {
      recovery.pardon(peer(name, "pardoned"));
      return this;
    }

    private int peer(String name, String verb) {
      List<Integer> others = roster.directory.peersOf(self);
      return others.stream()
          .filter(party -> roster.directory.name(party).equals(name))
          .findFirst()
          .orElseThrow(
              () ->
                  new IllegalArgumentException(
                      "only another party can be %s\nChoose from %s."
                          .formatted(verb, roster.directory.names(others))));
    }

    /**
     * Makes the bans or the journal again, in place of one that is lost. If the {@code .checks}
     * file is lost too, give every old ban again. Starting fails if neither is missing.
     */
    public Builder recreate() {
      recovery.recreate();
      return this;
    }

    /**
     * Opens the files and listens.
     *
     * @throws IOException as the file system throws it; or, with a line of cause and a line of
     *     remedy, if a file is missing, damaged, in use or another party's, a peer needs a {@link
     *     #pardon} or a ban, or it cannot listen
     */
    public ThresholdParty start() throws IOException {
      KeyShare share = file.read(roster.digest(), passphrase);
      Records records = new Records(file, share, recovery, tolerance, time);
      try {
        return new ThresholdParty(this, share, records);
      } catch (IOException | RuntimeException e) {
        records.close();
        throw e;
      }
    }
  }
}
