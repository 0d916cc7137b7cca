package org.splicesig.grpc.client;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.Signer;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.Require;

/** Signs on a server. Thread-safe. */
public final class RemoteSigner implements Signer {
  private record Stream(String name, String asSent, int routeByte) {}

  private final ClientEngine<PendingSign> engine;

  /** Saves hashing a name for each message. Its entries are immutable, so races are harmless. */
  private final @Nullable Stream[] recentStreams = new Stream[64];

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
    return submit(new PendingSign.OfMessage(message, "", streamlessRoute));
  }

  @Override
  public CompletableFuture<byte[]> sign(Message message, String stream) {
    Stream sent = stream(stream);
    return submit(new PendingSign.OfMessage(message, sent.asSent, sent.routeByte));
  }

  @Override
  public CompletableFuture<byte[]> signBundle(MessageList messages) {
    return submit(new PendingSign.OfList(checkSize(messages), "", streamlessRoute));
  }

  @Override
  public CompletableFuture<byte[]> signBundle(MessageList messages, String stream) {
    Stream sent = stream(stream);
    return submit(new PendingSign.OfList(checkSize(messages), sent.asSent, sent.routeByte));
  }

  private static MessageList checkSize(MessageList messages) {
    Require.inRange("the number of a bundle's messages", messages.size(), 1, Bundle.MAX_MESSAGES);
    return messages;
  }

  private Stream stream(String name) {
    int slot = Require.name("a stream's name", name).hashCode() & (recentStreams.length - 1);
    Stream known = recentStreams[slot];
    if (known == null || !known.name.equals(name)) {
      String asSent = WireNames.stream(name);
      known = new Stream(name, asSent, WireNames.routeByte(asSent));
      recentStreams[slot] = known;
    }
    return known;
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
