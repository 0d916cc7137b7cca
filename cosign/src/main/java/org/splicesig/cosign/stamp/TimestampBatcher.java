package org.splicesig.cosign.stamp;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Salts;
import org.splicesig.proto.v1.TimestampItem;
import org.splicesig.proto.v1.TimestampRequest;
import org.splicesig.proto.v1.TimestampResponse;
import org.splicesig.tree.TreeHasher;

/**
 * Gathers one group's requests into trees, has each root signed, and issues the receipts.
 * Thread-safe.
 *
 * <p>A tree holds the requests that arrived while the previous root was being signed, so an idle
 * server adds no delay. Only a full tree is sent sooner. A request is never split between trees,
 * and so has one signature.
 *
 * <p>Until its future completes, a request is in {@link #waiting} or in a batch in {@link #out}.
 * All hashing runs on the worker.
 */
public final class TimestampBatcher {
  /** The most digests in a tree, and so in a request. */
  static final int MAX_DIGESTS = 1 << 16;

  /** The most trees being signed at once. Bounds the memory still held for cancelled calls. */
  static final int MAX_OUT = 4;

  /** Signs roots. */
  public interface RootSigner {
    /** Called on the worker. Must not block, and must complete the future within a deadline. */
    CompletableFuture<byte[]> sign(TimestampRoot root);
  }

  private static final class Request extends CompletableFuture<TimestampResponse> {
    final List<TimestampItem> items;
    final boolean compact;
    final RootSigner rootSigner;

    Request(TimestampRequest request, RootSigner rootSigner) {
      items = request.getItemsList();
      compact = request.getCompact();
      this.rootSigner = rootSigner;
    }
  }

  private static final class Batch {
    final List<Request> requests = new ArrayList<>();
    int digests;

    void fail(Throwable failure) {
      requests.forEach(request -> request.completeExceptionally(failure));
    }
  }

  private final Executor worker;
  private final LongAdder issued;
  private final Salts salts = new Salts();
  private final TreeHasher hasher = new TreeHasher();

  @GuardedBy("this")
  private final Set<Request> waiting = new LinkedHashSet<>();

  @GuardedBy("this")
  private final Set<Batch> out = new HashSet<>();

  @GuardedBy("this")
  private long waitingDigests;

  @GuardedBy("this")
  private boolean scheduled;

  @GuardedBy("this")
  private boolean closed;

  /**
   * Creates a batcher that counts its receipts in {@code issued}.
   *
   * @param worker runs one task at a time, and refuses none until this is closed
   */
  public TimestampBatcher(Executor worker, LongAdder issued) {
    this.worker = worker;
    this.issued = issued;
  }

  /**
   * Returns the items' receipts. Cancelling the future withdraws them if they are in no tree yet.
   *
   * @param rootSigner may sign for other requests too, so all must sign with the same key
   * @throws StatusException if the items are too few or too many, or one is not a digest
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback cannot fail.
  public CompletableFuture<TimestampResponse> add(TimestampRequest asked, RootSigner rootSigner)
      throws StatusException {
    check(asked.getItemsList());
    Request request = new Request(asked, rootSigner);
    synchronized (this) {
      if (closed) {
        throw stopping();
      }
      waiting.add(request);
      waitingDigests += request.items.size();
      if (!scheduled && isDue()) {
        scheduled = true;
        worker.execute(this::sendDue);
      }
    }
    request.whenComplete((response, failure) -> withdraw(request));
    return request;
  }

  private static void check(List<TimestampItem> items) throws StatusException {
    if (items.isEmpty() || items.size() > MAX_DIGESTS) {
      throw invalid("a request has 1 to " + MAX_DIGESTS + " digests, not " + items.size());
    }
    for (int i = 0; i < items.size(); i++) {
      int length = items.get(i).getDigest().size();
      if (length != HASH_BYTES) {
        throw invalid("items[" + i + "]: a SHA-256 digest has 32 bytes, not " + length);
      }
    }
  }

  private synchronized void withdraw(Request request) {
    if (waiting.remove(request)) {
      waitingDigests -= request.items.size();
    }
  }

  @GuardedBy("this")
  private boolean isDue() {
    return out.isEmpty()
        ? waitingDigests > 0
        : waitingDigests >= MAX_DIGESTS && out.size() < MAX_OUT;
  }

  private void sendDue() {
    for (Batch batch; (batch = takeDue()) != null; ) {
      try {
        send(batch);
      } catch (RuntimeException | Error e) {
        forget(batch);
        batch.fail(e);
      }
    }
  }

  private synchronized @Nullable Batch takeDue() {
    if (!isDue()) {
      scheduled = false;
      return null;
    }
    Batch batch = new Batch();
    for (Iterator<Request> oldest = waiting.iterator(); oldest.hasNext(); oldest.remove()) {
      Request request = oldest.next();
      if (batch.digests + request.items.size() > MAX_DIGESTS) {
        break;
      }
      batch.requests.add(request);
      batch.digests += request.items.size();
    }
    waitingDigests -= batch.digests;
    out.add(batch);
    return batch;
  }

  private synchronized void forget(Batch batch) {
    out.remove(batch);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback settles the batch.
  private void send(Batch batch) {
    byte[] digests = new byte[batch.digests * HASH_BYTES];
    int at = 0;
    for (Request request : batch.requests) {
      for (TimestampItem item : request.items) {
        item.getDigest().copyTo(digests, at);
        at += HASH_BYTES;
      }
    }
    TimestampTree tree = new TimestampTree(digests, salts, hasher);
    // Use the newest request's signer, since a reload may have closed the older ones.
    RootSigner rootSigner = batch.requests.get(batch.requests.size() - 1).rootSigner;
    rootSigner
        .sign(tree.root())
        .whenComplete(
            (signature, failure) -> {
              try {
                worker.execute(() -> settle(batch, tree, signature, failure));
              } catch (RejectedExecutionException closing) {
                batch.fail(stopping());
              }
            });
  }

  private void settle(
      Batch batch, TimestampTree tree, byte[] signature, @Nullable Throwable failure) {
    try {
      forget(batch);
      sendDue(); // First, so that the group works while these receipts are written.
      if (failure == null) {
        issue(batch, tree, signature);
      } else {
        Throwable cause = failure.getCause();
        batch.fail(failure instanceof CompletionException && cause != null ? cause : failure);
      }
    } catch (RuntimeException | Error e) {
      batch.fail(e);
    }
  }

  private void issue(Batch batch, TimestampTree tree, byte[] signature) {
    int first = 0;
    for (Request request : batch.requests) {
      int count = request.items.size();
      if (!request.isDone()) {
        TimestampResponse response = tree.receipts(first, count, request.compact, signature);
        issued.add(count);
        request.complete(response);
      }
      first += count;
    }
  }

  /** Fails every request that has no signature yet, and refuses more. */
  public void close() {
    Batch all = new Batch();
    synchronized (this) {
      closed = true;
      all.requests.addAll(waiting);
      out.forEach(batch -> all.requests.addAll(batch.requests));
      waiting.clear();
      waitingDigests = 0;
    }
    all.fail(stopping());
  }

  private static StatusException stopping() {
    return Status.UNAVAILABLE.withDescription("the server is stopping").asException();
  }

  private static StatusException invalid(String why) {
    return Status.INVALID_ARGUMENT.withDescription(why).asException();
  }
}
