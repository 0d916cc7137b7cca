package org.splicesig.chat;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.VerifiedBundle;
import org.splicesig.WhenFull;
import org.splicesig.keys.KeyResolver;
import org.splicesig.verify.Policy;
import org.splicesig.verify.VerifyQueue;
import org.splicesig.verify.VerifyStats;

/**
 * Verifies the posts that a server receives, as late as it can. Thread-safe.
 *
 * <p>A transaction is written to {@code unverified} before it is acknowledged, and is removed only
 * when it has a verdict. So a crash, an overload or an unreachable peer loses nothing. Users read
 * only from {@code accepted}. One thread owns the files and all mutable fields, which also keeps
 * disk I/O off the queue's threads.
 */
final class Inbox implements AutoCloseable {
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Set<String> waiting = new HashSet<>();
  private CompletableFuture<Void> backlogFiled = CompletableFuture.completedFuture(null);
  private final Set<String> online = new HashSet<>();
  private final String server;
  private final Rooms rooms;
  private final TransactionStore unverified;
  private final AcceptedPosts accepted;
  private final VerifyQueue queue;

  Inbox(String server, Path directory, Rooms rooms, KeyResolver keys) throws IOException {
    this.server = server;
    this.rooms = rooms;
    unverified = new TransactionStore(directory.resolve("unverified"));
    accepted = new AcceptedPosts(directory);
    queue =
        VerifyQueue.builder(keys)
            .policy(Policy.DEFERRED)
            .maxDelay(Duration.ofDays(1))
            .whenFull(WhenFull.REFUSE) // A refused bundle is undecided, so it stays on disk.
            .build();
  }

  /** Stores and submits posts. The future completes once they are on disk, before any verdict. */
  CompletableFuture<?> receive(Transaction transaction) {
    return Tasks.run(
        thread,
        () -> {
          // Name the file by its hash. Named by an id, a forgery could keep the real posts out.
          String name = CrashSafeFiles.nameFor(transaction.encode());
          if (!waiting.contains(name)) {
            unverified.write(name, transaction);
            CompletableFuture<VerifiedBundle> verdict = submit(transaction);
            if (rooms.usersAt(server, transaction.room()).stream().anyMatch(online::contains)) {
              queue.forceBundle(verdict);
            }
            // The sender is not kept waiting for the verdict.
            var unused = watch(name, verdict);
          }
          return null;
        });
  }

  private CompletableFuture<VerifiedBundle> submit(Transaction transaction) {
    String[] readers = rooms.usersAt(server, transaction.room()).toArray(String[]::new);
    // The signer is the senders' server, whoever delivered the posts.
    return queue.submitBundle(
        transaction.origin(), transaction.messages(), transaction.bundle(), readers);
  }

  /** Verifies the user's waiting posts now, and returns all the accepted posts in their rooms. */
  CompletableFuture<List<Post>> login(String user) {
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

  /** Gives an accepted post its own signature, for someone who is not to see the other posts. */
  CompletableFuture<byte[]> signatureOf(Post post) {
    // A later seal may have vouched for this one, which a third party will check alone.
    return Tasks.run(thread, () -> accepted.signatureOf(post))
        .thenCompose(
            signature ->
                queue
                    .strict()
                    .verify(post.origin(), post.message(), signature)
                    .thenApply(verified -> signature));
  }

  /**
   * Deletes this server's copy of a post, at its verdict if it has none yet. The rest of its
   * transaction can still be verified.
   */
  CompletableFuture<?> delete(Post post) {
    return Tasks.run(
        thread,
        () -> {
          accepted.delete(post);
          return null;
        });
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
    List<CompletableFuture<VerifiedBundle>> verdicts = new ArrayList<>();
    List<CompletableFuture<Void>> filed = new ArrayList<>(List.of(backlogFiled));
    for (String name : unverified.names()) {
      if (!waiting.contains(name)) {
        CompletableFuture<VerifiedBundle> verdict = submit(unverified.read(name));
        verdicts.add(verdict);
        filed.add(watch(name, verdict));
      }
    }
    // Force only now, so that the queue has every splice before it spends a check.
    verdicts.forEach(queue::forceBundle);
    backlogFiled = Tasks.all(filed);
    return backlogFiled;
  }

  private CompletableFuture<Void> watch(String name, CompletableFuture<VerifiedBundle> verdict) {
    waiting.add(name);
    return verdict.handleAsync((verified, failure) -> file(name, failure), thread);
  }

  private @Nullable Void file(String name, @Nullable Throwable failure) {
    waiting.remove(name);
    try {
      if (failure == null) {
        accepted.add(name, unverified.read(name));
        unverified.remove(name);
      } else if (failure instanceof RejectedException) {
        // One altered post rejects them all. A genuine copy has another name, and still gets in.
        unverified.remove(name);
      }
      // Any other failure is no verdict, and the transaction stays for a retry.
    } catch (IOException | RejectedException e) {
      System.getLogger("chat").log(Level.WARNING, "kept " + name + " for a retry", e);
    }
    return null;
  }

  private List<Post> history(String user) throws IOException {
    return accepted.readAll().stream()
        .filter(post -> rooms.has(post.room(), user))
        .sorted(Comparator.comparingLong(Post::id))
        .toList();
  }

  CompletableFuture<Integer> unverifiedTransactions() {
    return Tasks.run(thread, () -> unverified.names().size());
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
}
