package org.splicesig.threshold.party;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.net.RunMailbox;
import org.splicesig.threshold.net.RunStalledException;
import org.splicesig.threshold.protocol.Frame;
import org.splicesig.threshold.protocol.KeyGeneration;
import org.splicesig.threshold.protocol.KeyShare;
import org.splicesig.threshold.protocol.ProtocolAbortException;

/**
 * One party's key generation over the network, and then a fourth round in which each says that it
 * has stored its share. For one thread.
 */
public final class NetworkKeygen {
  private static final int STORED = 4;
  private static final int LAST_WORDS_SECONDS = 30;

  /** Makes a share durable. */
  public interface Keeper {
    void keep(KeyShare share) throws IOException;
  }

  private final KeyGeneration run;
  private final RunMailbox mailbox;
  private final int self;
  private final List<Integer> others;
  private final Map<Integer, ByteString> stored = new HashMap<>();
  private final List<CompletableFuture<Void>> sent = new ArrayList<>();

  public NetworkKeygen(KeyGeneration run, RunMailbox mailbox, int self, List<Integer> others) {
    this.run = run;
    this.mailbox = mailbox;
    this.self = self;
    this.others = others;
  }

  /** Returns the public key once every party has stored its share of it. */
  public VerifyingKey finish(Keeper keeper)
      throws ProtocolAbortException, RunStalledException, IOException, InterruptedException {
    try {
      sent.add(mailbox.send(run.start()));
      while (run.result().isEmpty()) {
        next();
      }
      KeyShare share = run.result().get();
      keeper.keep(share);
      VerifyingKey key = share.key().publicKey();
      ByteString id = ByteString.copyFrom(key.id().bytes());
      sent.add(
          mailbox.send(
              others.stream().map(peer -> new Frame(run.id(), STORED, self, peer, id)).toList()));
      while (stored.size() < others.size()) {
        next();
      }
      if (!stored.values().stream().allMatch(id::equals)) {
        throw new RunStalledException("a party has stored another key");
      }
      return key;
    } catch (ProtocolAbortException
        | RunStalledException
        | IOException
        | InterruptedException
        | RuntimeException e) {
      sent.add(mailbox.send(run.abandon()));
      throw e;
    } finally {
      // Wait for the last frames to go out, because the caller closes the connections next.
      CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new))
          .completeOnTimeout(null, LAST_WORDS_SECONDS, TimeUnit.SECONDS)
          .join();
    }
  }

  private void next() throws ProtocolAbortException, RunStalledException, InterruptedException {
    Frame frame = mailbox.take();
    if (frame.round() == STORED) {
      stored.put(frame.from(), frame.body());
    } else if (run.result().isEmpty()) {
      sent.add(mailbox.send(run.receive(frame)));
    } else if (frame.round() == Frame.NOTICE && !stored.containsKey(frame.from())) {
      throw new RunStalledException(
          mailbox.name(frame.from()) + " gave up before it had stored its share");
    }
  }
}
