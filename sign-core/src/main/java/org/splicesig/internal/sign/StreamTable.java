package org.splicesig.internal.sign;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.splicesig.internal.Format;
import org.splicesig.internal.Limit;
import org.splicesig.internal.SignatureWriter;
import org.splicesig.tree.HistoryTree;

/**
 * Chooses the splices of one epoch. Each stream has a list of <i>due</i> batches: those that held
 * its messages and that no later batch of the stream vouches for yet. A new batch splices to them,
 * and they become its <i>targets</i>. So a receiver of the whole stream needs to check only the
 * seals of the batches that are still due at the end.
 */
final class StreamTable {
  private static final int STREAM_BYTES = 128;

  private static final class Stream {
    /** The history indexes of the due batches, ascending: about one for each seal in flight. */
    int[] due = {};

    // The batch being spliced, and the encoded splices for all its messages of this stream.
    int batch = -1;
    byte[] splices = Batch.NO_SPLICES;
  }

  /** A batch's targets in one stream. They become due again if the batch fails or shrinks. */
  static final class TakenTargets {
    private final Stream stream;
    private final int batch;
    private final int[] targets;

    private TakenTargets(Stream stream, int batch, int[] targets) {
      this.stream = stream;
      this.batch = batch;
      this.targets = targets;
    }

    void handBack() {
      stream.due =
          IntStream.concat(Arrays.stream(stream.due), Arrays.stream(targets))
              .filter(index -> index != batch)
              .sorted()
              .toArray();
    }
  }

  private final Limit limit;
  private final HistoryTree history;
  private final Map<String, Stream> streams = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  StreamTable(Limit limit, HistoryTree history) {
    this.limit = limit;
    this.history = history;
  }

  /** Gives each message of the batch with this index its splices into the present history. */
  void splice(Batch batch, int index) {
    // Many streams in a batch share the same few targets, so encode each target once.
    Map<Integer, byte[]> encoded = new HashMap<>();
    int before = -1;
    for (int i : batch.order) {
      String name = batch.request(i).stream;
      if (name != null && before >= 0 && name.equals(batch.request(before).stream)) {
        batch.endings[i] = batch.endings[before];
      } else if (name != null) {
        Stream stream = find(name);
        if (stream.batch != index) {
          batch.takenTargets.add(takeTargets(stream, index, encoded));
        }
        batch.endings[i] = stream.splices;
      }
      before = i;
    }
    batch.takenTargets.forEach(taken -> taken.stream.splices = Batch.NO_SPLICES);
    // Evict last, so that all of a stream's messages in one batch get the same splices.
    for (Iterator<String> eldest = streams.keySet().iterator();
        limit.exceededBy(streams.size(), bytes); ) {
      bytes -= STREAM_BYTES + Limit.bytesOf(eldest.next());
      eldest.remove();
    }
  }

  long bytes() {
    return bytes;
  }

  private Stream find(String name) {
    Stream stream = streams.get(name);
    if (stream == null) {
      stream = new Stream();
      streams.put(name, stream);
      bytes += STREAM_BYTES + Limit.bytesOf(name);
    }
    return stream;
  }

  private TakenTargets takeTargets(Stream stream, int index, Map<Integer, byte[]> encoded) {
    int size = history.size();
    int[] targets = new int[stream.due.length];
    int[] stillDue = new int[stream.due.length + 1];
    int taken = 0;
    int left = 0;
    for (int target : stream.due) {
      if (target == size - 1) {
        targets[taken++] = target; // The head names the previous entry, so it needs no splice.
      } else if (target < size && taken < Format.MAX_SPLICES) {
        targets[taken++] = target;
        stream.splices = join(stream.splices, encoded.computeIfAbsent(target, this::encode));
      } else {
        stillDue[left++] = target;
      }
    }
    stillDue[left++] = index;
    stream.due = Arrays.copyOf(stillDue, left);
    stream.batch = index;
    return new TakenTargets(stream, index, Arrays.copyOf(targets, taken));
  }

  private byte[] encode(int target) {
    return SignatureWriter.splice(
        target, history.leafHash(target), history.inclusionProof(target, history.size()));
  }

  private static byte[] join(byte[] splices, byte[] next) {
    if (splices.length == 0) {
      return next;
    }
    byte[] both = Arrays.copyOf(splices, splices.length + next.length);
    System.arraycopy(next, 0, both, splices.length, next.length);
    return both;
  }
}
