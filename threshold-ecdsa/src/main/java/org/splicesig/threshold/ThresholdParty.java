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
import org.splicesig.group.HeadApprover;
import org.splicesig.grpc.client.ServerAddress;
import org.splicesig.internal.Require;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.net.FrameRouter;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.net.PartyServer;
import org.splicesig.threshold.net.PinnedTls;
import org.splicesig.threshold.net.ThresholdRpc;
import org.splicesig.threshold.party.PartySigner;
import org.splicesig.threshold.protocol.KeyShare;
import org.splicesig.threshold.store.PartyStorage;
import org.splicesig.threshold.store.Recovery;
import org.splicesig.threshold.store.ShareFile;

/**
 * A server that holds one share of a group's key. It helps to sign a head for a coordinator in the
 * roster once the head passes the checks that a witness makes. It uses mutual TLS. Thread-safe.
 *
 * <p>Beside {@code NAME.share} it keeps {@code NAME.bans}, {@code NAME.checks} and {@code
 * NAME.journal}. Refusals and bans are logged to {@code org.splicesig.threshold}.
 */
public final class ThresholdParty implements AutoCloseable {
  private final MemberDirectory directory;
  private final VerifyingKey key;
  private final PartyStorage records;
  private final PartySigner partySigner;
  private final PartyServer listener;

  private ThresholdParty(Builder settings, KeyShare share, PartyStorage records)
      throws IOException {
    this.records = records;
    directory = settings.roster.directory;
    key = share.key().publicKey();
    PinnedTls tls = settings.identity.tls();
    FrameRouter router = new FrameRouter(directory, share.party(), tls.dial(directory));
    partySigner = new PartySigner(directory, share, records, router);
    listener = new PartyServer(tls, settings.address, partySigner.routes());
  }

  /**
   * Returns a builder for the party with this identity and share file.
   *
   * @throws IllegalArgumentException unless the identity is that of one of the roster's parties
   */
  public static Builder builder(ThresholdRoster roster, ThresholdIdentity identity, Path share) {
    return new Builder(roster, identity, share);
  }

  /** Returns the address that this party listens on. Call it only before {@link #close}. */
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
    partySigner.close();
    try {
      records.close();
    } catch (IOException e) {
      ThresholdRpc.LOG.log(
          System.Logger.Level.WARNING, "a file failed to close: " + e.getMessage());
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
    private ServerAddress address;
    private Supplier<char @Nullable []> passphrase = () -> null;
    private Duration tolerance = HeadApprover.DEFAULT_TOLERANCE;
    private TimeSource time = TimeSource.system();

    private Builder(ThresholdRoster roster, ThresholdIdentity identity, Path share) {
      this.roster = roster;
      this.identity = identity;
      self = roster.partyNumber(identity);
      file = new ShareFile(share, identity.secret);
      recovery = new Recovery(roster.directory);
      address = roster.addressOf(self);
    }

    /** Sets the {@code HOST:PORT} to listen on. The default is this party's roster address. */
    public Builder listen(String address) {
      this.address = ServerAddress.parse(address);
      return this;
    }

    /** Sets the source of an encrypted share's passphrase, which is wiped after use. */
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

    /** Bans another party permanently at start-up, to replace a ban that was lost or not stored. */
    public Builder ban(String name) {
      recovery.ban(peer(name, "banned"));
      return this;
    }

    /**
     * Keeps signing with a peer that this party was checking when it crashed. That check may have
     * failed, so pardon only after a crash that no peer can have caused. {@link #start} fails if
     * the peer needs no pardon, or has already had 8.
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
     * Recreates a lost {@code .bans} or {@code .journal} file. If {@code .checks} is lost too, pass
     * every earlier ban to {@link #ban}. {@link #start} fails if neither file is missing.
     */
    public Builder recreate() {
      recovery.recreate();
      return this;
    }

    /**
     * Opens the files and listens.
     *
     * @throws IOException if the file system fails; a file is missing, damaged, in use or another
     *     party's; a peer needs a {@link #pardon} or a ban; or the party cannot listen. In all but
     *     the first case, the message has a line of cause and a line of remedy.
     */
    public ThresholdParty start() throws IOException {
      KeyShare share = file.read(roster.digest(), passphrase);
      PartyStorage records = new PartyStorage(file, share, recovery, tolerance, time);
      try {
        return new ThresholdParty(this, share, records);
      } catch (IOException | RuntimeException e) {
        records.close();
        throw e;
      }
    }
  }
}
