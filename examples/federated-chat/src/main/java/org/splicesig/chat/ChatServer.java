package org.splicesig.chat;

import java.io.Closeable;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.SignQueue;
import org.splicesig.SignStats;
import org.splicesig.keys.TrustedKey;

/** One chat server: signs its users' posts, and receives posts from all servers. Thread-safe. */
final class ChatServer implements Closeable {
  private static final byte[] STORED = {};

  private final String name;
  private final Rooms rooms;
  private final LoopbackNetwork network;
  private final KeyRing keys;
  private final SignQueue signer;
  private final Inbox inbox;
  private final Closeable listener;

  /** Starts the server. Returns after trying to verify the posts left over from its last run. */
  ChatServer(String name, Path directory, Rooms rooms, LoopbackNetwork network) throws IOException {
    this.name = name;
    this.rooms = rooms;
    this.network = network;
    keys = new KeyRing(directory.resolve("keys"));
    // Nobody notices this wait in a chat, and it lets a burst share one seal.
    signer = SignQueue.builder(keys.current()).linger(Duration.ofMillis(20)).build();
    inbox = new Inbox(directory, rooms, this::fetchKeys);
    listener = network.listen(name, this::answer);
    inbox.retry().join();
  }

  /**
   * Signs a post once. The future completes when every server in the room, including this one, has
   * stored the post. On failure, send it again: servers that already have it drop the copy.
   */
  CompletableFuture<Envelope> send(Post post) {
    if (!post.origin().equals(name) || !rooms.has(post.room(), post.sender())) {
      throw new IllegalArgumentException(name + " cannot send for " + post.sender() + " there");
    }
    // The room is the stream, because all of a room's posts go to the same servers.
    return signer
        .sign(post.message(), post.room())
        .thenCompose(signature -> deliver(new Envelope(post, signature)));
  }

  private CompletableFuture<Envelope> deliver(Envelope envelope) {
    byte[] request = Tasks.unchecked(envelope::encode);
    List<String> servers = rooms.servers(envelope.post().room());
    return Tasks.all(servers.stream().map(server -> network.call(server, request)).toList())
        .thenApply(stored -> envelope);
  }

  /** Fetches a server's keys. Fails if it is down, as an empty list would reject its posts. */
  private CompletableFuture<List<TrustedKey>> fetchKeys(String server) {
    return network
        .call(server, LoopbackNetwork.GET_KEYS)
        .thenApply(reply -> Tasks.unchecked(() -> PublishedKeys.decode(reply)));
  }

  private byte[] answer(byte[] request) throws IOException {
    if (Arrays.equals(request, LoopbackNetwork.GET_KEYS)) {
      return keys.published();
    }
    Envelope envelope = Envelope.decode(request);
    Post post = envelope.post();
    List<String> readers = rooms.usersAt(name, post.room());
    // This also keeps a stranger from choosing which servers are asked for keys.
    if (readers.isEmpty() || !rooms.has(post.room(), post.sender())) {
      throw new ProtocolException("not a post for this server");
    }
    inbox.receive(envelope, readers).join();
    return STORED;
  }

  void rotateKey() throws IOException {
    keys.rotate(signer);
  }

  Inbox inbox() {
    return inbox;
  }

  SignStats signStats() {
    return signer.stats();
  }

  @Override
  public void close() throws IOException {
    signer.close();
    listener.close();
    inbox.close();
  }
}
