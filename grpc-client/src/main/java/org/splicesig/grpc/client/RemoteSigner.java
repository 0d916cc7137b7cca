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
  private final ClientEngine<PendingSign> engine;

  /** The route for items with no stream: fixed to keep frames full, and random to spread load. */
  private final int streamlessRoute;

  /** A null key is the server's default. */
  public RemoteSigner(ClientSettings options, @Nullable String key) {
    if (key != null && !WireNames.fits(key)) {
      throw new IllegalArgumentException(
          "a key's name is text of 1 to " + Wire.MAX_NAME_CHARS + " characters");
    }
    String name = key == null ? "" : key;
    streamlessRoute = ThreadLocalRandom.current().nextInt(options.routes);
    engine = new ClientEngine<>(options, false, () -> new SignProtocol(name), item -> {}, () -> {});
    engine.runner.start();
  }

  @Override
  public CompletableFuture<byte[]> sign(Message message) {
    return submit(new PendingSign(message, "", streamlessRoute));
  }

  @Override
  public CompletableFuture<byte[]> sign(Message message, String stream) {
    String sent = WireNames.stream(Require.name("a stream's name", stream));
    return submit(new PendingSign(message, sent, WireNames.routeByte(sent)));
  }

  private CompletableFuture<byte[]> submit(PendingSign item) {
    engine.lock.lock();
    try {
      RpcFailure refusal = engine.pendingItems.awaitRoom();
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
