package org.splicesig.grpc.client;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.Signer;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.Require;

/** Signs on a server. Thread-safe. */
public final class RemoteSigner implements Signer {
  private final Engine<Signing> engine;

  /** The route for items with no stream: fixed to keep frames full, and random to spread load. */
  private final int streamlessRoute;

  /** A null key is the server's default. */
  public RemoteSigner(Options options, @Nullable String key) {
    if (key != null && !Names.fits(key)) {
      throw new IllegalArgumentException(
          "a key's name is text of 1 to " + Wire.MAX_NAME_CHARS + " characters");
    }
    String name = key == null ? "" : key;
    streamlessRoute = ThreadLocalRandom.current().nextInt(options.routes);
    engine = new Engine<>(options, false, () -> new SignProtocol(name), item -> {}, () -> {});
    engine.runner.start();
  }

  @Override
  public CompletableFuture<byte[]> sign(Message message) {
    return submit(new Signing(message, "", streamlessRoute));
  }

  @Override
  public CompletableFuture<byte[]> sign(Message message, String stream) {
    String sent = Names.stream(Require.name("a stream's name", stream));
    return submit(new Signing(message, sent, Names.routeByte(sent)));
  }

  private CompletableFuture<byte[]> submit(Signing item) {
    engine.lock.lock();
    try {
      Fault refusal = engine.ledger.awaitRoom();
      if (refusal != null) {
        return CompletableFuture.failedFuture(refusal.unsigned());
      }
      engine.accept(item);
      return item;
    } finally {
      engine.lock.unlock();
    }
  }

  @Override
  public void close() {
    engine.close();
  }
}
