package org.splicesig.chat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.Verified;
import org.splicesig.WhenFull;
import org.splicesig.keys.KeyResolver;
import org.splicesig.verify.Policy;
import org.splicesig.verify.SignedMessage;
import org.splicesig.verify.VerifyQueue;
import org.splicesig.verify.VerifyStats;

/**
 * Verifies the posts that a server receives, as late as it can. Thread-safe.
 *
 * <p>A post is written to {@code unverified} before it is acknowledged, and is removed only when it
 * has a verdict. So a crash, an overload or an unreachable peer loses nothing. Users read only from
 * {@code accepted}. One thread owns both folders and all mutable fields, which also keeps disk I/O
 * off the queue's threads.
 */
final class Inbox implements AutoCloseable {
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Set<String> waiting = new HashSet<>();
  private CompletableFuture<Void> backlogFiled = CompletableFuture.completedFuture(null);
  private final Set<String> online = new HashSet<>();
  private final Rooms rooms;
  private final EnvelopeStore unverified;
  private final EnvelopeStore accepted;
  private final VerifyQueue queue;

  Inbox(Path directory, Rooms rooms, KeyResolver keys) throws IOException {
    this.rooms = rooms;
    unverified = new EnvelopeStore(directory.resolve("unverified"));
    accepted = new EnvelopeStore(directory.resolve("accepted"));
    queue =
        VerifyQueue.builder(keys)
            .policy(Policy.DEFERRED)
            .maxDelay(Duration.ofDays(1))
            .whenFull(WhenFull.REFUSE) // A refused post is undecided, so it stays on disk.
            .build();
  }

  /** Stores and submits a post. The future completes once it is on disk, before any verdict. */
  CompletableFuture<?> receive(Envelope envelope, List<String> readers) {
    return Tasks.run(
        thread,
        () -> {
          // Name the file by its hash. Named by id, a forgery could keep the real post out.
          String name = hash(envelope.encode());
          unverified.putIfAbsent(name, envelope);
          if (!waiting.contains(name)) {
            Post post = envelope.post();
            // The signer is the sender's server, whoever delivered the post.
            CompletableFuture<Verified> verdict =
                queue.submit(
                    post.origin(),
                    post.message(),
                    envelope.signature(),
                    readers.toArray(String[]::new));
            if (readers.stream().anyMatch(online::contains)) {
              queue.force(verdict);
            }
            // The sender is not kept waiting for the verdict.
            var unused = watch(name, envelope, verdict);
          }
          return null;
        });
  }

  /** Verifies the user's waiting posts now, and returns all the accepted posts in their rooms. */
  CompletableFuture<List<Envelope>> login(String user) {
    return Tasks.run(
            thread,
            () -> {
              online.add(user);
              return List.of(resubmit(), queue.forceTag(user));
            })
        .thenCompose(Tasks::all)
        .thenCompose(done -> Tasks.run(thread, () -> history(user)));
  }

  void logout(String user) {
    thread.execute(() -> online.remove(user));
  }

  /** Resubmits stored posts that are not in the queue. Completes when each has an outcome. */
  CompletableFuture<Void> retry() {
    return Tasks.run(thread, () -> List.of(resubmit())).thenCompose(Tasks::all);
  }

  /** As {@link #retry()}, first forgetting that a look-up of this peer's keys has failed. */
  CompletableFuture<Void> retry(String peer) {
    queue.invalidate(peer);
    return retry();
  }

  /** Submits those posts. Completes when their outcomes, and earlier retries', are on disk. */
  private CompletableFuture<Void> resubmit() throws IOException {
    Map<String, Envelope> idle = unverified.readAll();
    idle.keySet().removeAll(waiting);
    List<Map.Entry<String, Envelope>> backlog = List.copyOf(idle.entrySet());
    // One call, so that the queue has every splice before it spends a check.
    List<CompletableFuture<Verified>> verdicts =
        queue.verifyAll(backlog.stream().map(item -> signed(item.getValue())).toList());
    List<CompletableFuture<Void>> filed = new ArrayList<>(List.of(backlogFiled));
    for (int i = 0; i < backlog.size(); i++) {
      filed.add(watch(backlog.get(i).getKey(), backlog.get(i).getValue(), verdicts.get(i)));
    }
    backlogFiled = Tasks.all(filed);
    return backlogFiled;
  }

  private CompletableFuture<Void> watch(
      String name, Envelope envelope, CompletableFuture<Verified> verdict) {
    waiting.add(name);
    return verdict.handleAsync((verified, failure) -> file(name, envelope, failure), thread);
  }

  private @Nullable Void file(String name, Envelope envelope, @Nullable Throwable failure) {
    waiting.remove(name);
    try {
      if (failure == null) {
        Post post = envelope.post();
        byte[] shorter = SignatureInfo.parse(envelope.signature()).withoutSplices();
        // A replay verifies too. It is dropped here, by its signed sender and id.
        String id = hash((post.sender() + "\n" + post.id()).getBytes(UTF_8));
        accepted.putIfAbsent(id, new Envelope(post, shorter));
        unverified.remove(name);
      } else if (failure instanceof RejectedException) {
        unverified.remove(name);
      }
      // Any other failure is no verdict, and the post stays for a retry.
    } catch (IOException | RejectedException e) {
      System.getLogger("chat").log(Level.WARNING, "kept " + name + " for a retry", e);
    }
    return null;
  }

  private List<Envelope> history(String user) throws IOException {
    return accepted.readAll().values().stream()
        .filter(envelope -> rooms.has(envelope.post().room(), user))
        .sorted(Comparator.comparingLong(envelope -> envelope.post().id()))
        .toList();
  }

  CompletableFuture<Integer> unverifiedCount() {
    return Tasks.run(thread, () -> unverified.readAll().size());
  }

  VerifyStats stats() {
    return queue.stats();
  }

  /** Stops without waiting for verdicts. Unverified posts stay on disk for the next start. */
  @Override
  public void close() {
    thread.shutdown();
    try {
      thread.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    queue.close(Duration.ZERO);
  }

  private static SignedMessage signed(Envelope envelope) {
    Post post = envelope.post();
    return SignedMessage.of(post.origin(), post.message(), envelope.signature());
  }

  private static String hash(byte[] bytes) {
    return HexFormat.of().formatHex(Message.of(bytes).digest());
  }
}
