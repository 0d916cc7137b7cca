package org.splicesig.threshold;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.grpc.client.ServerAddress;
import org.splicesig.internal.Require;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.net.FrameRouter;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.net.PartyServer;
import org.splicesig.threshold.net.PinnedTls;
import org.splicesig.threshold.net.RunMailbox;
import org.splicesig.threshold.net.RunStalledException;
import org.splicesig.threshold.party.InMemoryRuns;
import org.splicesig.threshold.party.KeygenHandshake;
import org.splicesig.threshold.party.NetworkKeygen;
import org.splicesig.threshold.protocol.KeyGeneration;
import org.splicesig.threshold.protocol.KeyShare;
import org.splicesig.threshold.protocol.ProtocolAbortException;
import org.splicesig.threshold.store.ShareFile;

/**
 * One party's part in making a group's key, with no dealer. Every party runs one at the same time,
 * on its own machine. Not thread-safe.
 *
 * <p>Beside {@code NAME.share} it writes an empty {@code NAME.bans}, {@code NAME.checks} and {@code
 * NAME.journal}.
 */
public final class Ceremony {
  private final ThresholdRoster roster;
  private final ThresholdIdentity identity;
  private final int self;
  private final ShareFile file;
  private ServerAddress address;
  private long timeoutNanos = Duration.ofMinutes(10).toNanos();
  private char @Nullable [] passphrase;
  private @Nullable VerifyingKey stored;
  private Consumer<String> progress = line -> {};

  private Ceremony(ThresholdRoster roster, ThresholdIdentity identity, Path share) {
    this.roster = roster;
    this.identity = identity;
    self = roster.partyNumber(identity);
    file = new ShareFile(share, identity.secret);
    address = roster.addressOf(self);
  }

  /**
   * Returns the ceremony of the party with this identity, which will write the file {@code share}.
   *
   * @throws IllegalArgumentException unless the identity is that of one of the roster's parties
   */
  public static Ceremony of(ThresholdRoster roster, ThresholdIdentity identity, Path share) {
    return new Ceremony(roster, identity, share);
  }

  /**
   * Sets the {@code HOST:PORT} to listen on. The default is this party's roster address.
   *
   * @throws IllegalArgumentException if it is malformed
   */
  public Ceremony listen(String address) {
    this.address = ServerAddress.parse(address);
    return this;
  }

  /**
   * Sets how long to wait for the others to start, and then to finish. The default is 10 minutes.
   *
   * @throws IllegalArgumentException unless it is positive
   */
  public Ceremony timeout(Duration timeout) {
    timeoutNanos = Require.positiveNanos("timeout", timeout);
    return this;
  }

  /**
   * Encrypts the share. The array is not copied, so wipe it only after the ceremony has run.
   *
   * @throws IllegalArgumentException if it is empty
   */
  public Ceremony passphrase(char[] passphrase) {
    if (passphrase.length == 0) {
      throw new IllegalArgumentException("the passphrase is empty");
    }
    this.passphrase = passphrase;
    return this;
  }

  /** Sets a listener for printable lines of progress, such as whom this party is waiting for. */
  public Ceremony onProgress(Consumer<String> listener) {
    progress = Objects.requireNonNull(listener, "listener");
    return this;
  }

  /**
   * Returns the group's public key, once every party has said that it has stored its share.
   *
   * @throws FileAlreadyExistsException if the share or one of the files beside it exists
   * @throws IOException if the file system fails, or, with a line of cause and a line of remedy, if
   *     the ceremony fails. A share that was stored by then is kept.
   */
  public VerifyingKey run() throws IOException, InterruptedException {
    file.requireNew();
    MemberDirectory directory = roster.directory;
    PinnedTls tls = identity.tls();
    MemberChannels peers = tls.dial(directory);
    KeygenHandshake handshake = new KeygenHandshake(directory, self, peers, roster.digest());
    try (FrameRouter router = new FrameRouter(directory, self, peers);
        PartyServer listener = new PartyServer(tls, address, handshake.route(), router.route())) {
      progress.accept("listening on port " + listener.address().getPort());
      byte[] nonce = handshake.await(timeoutNanos, progress);
      handshake.agree(nonce, router, timeoutNanos);
      KeyGeneration run = generation(nonce);
      progress.accept("all are present: making the key");
      List<Integer> others = directory.peersOf(self);
      try (RunMailbox mailbox = router.open(run.id(), others, timeoutNanos)) {
        return new NetworkKeygen(run, mailbox, self, others).finish(this::keep);
      }
    } catch (ProtocolAbortException e) {
      throw failure(e.describe(directory::name));
    } catch (RunStalledException e) {
      throw failure(e.getMessage());
    }
  }

  /**
   * Runs every party's part in this process, with no network, and returns the public key. The
   * private key is still never computed, but one machine has seen every share: use it for trials.
   *
   * @throws IllegalArgumentException unless the list has each party of one roster, in order
   * @throws IOException as {@link #run} does, but leaving no share behind
   */
  public static VerifyingKey runTogether(List<Ceremony> all) throws IOException {
    if (all.isEmpty()
        || !all.stream()
            .map(each -> each.self)
            .toList()
            .equals(all.get(0).roster.directory.numbers())
        || all.stream().map(each -> each.roster.digest()).distinct().count() != 1) {
      throw new IllegalArgumentException(
          "give one ceremony for each party of one roster, in order");
    }
    for (Ceremony each : all) {
      each.file.requireNew();
    }
    byte[] nonce = new byte[32];
    new SecureRandom().nextBytes(nonce);
    List<KeyShare> shares =
        InMemoryRuns.play(all.stream().map(each -> each.generation(nonce)).toList());
    for (int stored = 0; stored < all.size(); stored++) {
      try {
        all.get(stored).keep(shares.get(stored));
      } catch (IOException e) {
        for (Ceremony earlier : all.subList(0, stored)) {
          earlier.file.discard();
        }
        throw e;
      }
    }
    return shares.get(0).key().publicKey();
  }

  private KeyGeneration generation(byte[] nonce) {
    List<byte[]> identities =
        roster.directory.parties().stream().map(party -> party.key().toByteArray()).toList();
    return new KeyGeneration(roster.sizes, identities, nonce, self, new SecureRandom());
  }

  private void keep(KeyShare share) throws IOException {
    file.create(share, roster.digest(), passphrase);
    stored = share.key().publicKey();
  }

  /**
   * Reports a failure. A stored share is kept, because another party may have finished and
   * published the key. That party may be dishonest, so the message gives the key id to trust.
   */
  private IOException failure(String why) {
    return new IOException(
        "key generation failed: "
            + why
            + "\n"
            + (stored == null
                ? "Nothing was stored here. Mend that, and have every party start again."
                : "This party's share of the key "
                    + stored.id()
                    + " was kept. Use that key only if every party has a share of it,"
                    + " and a .pub only if it has that id. Otherwise move the files aside, and start again."));
  }
}
