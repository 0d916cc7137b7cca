package org.splicesig.grpc.server;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.RejectedException;
import org.splicesig.internal.sign.SignedRun;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;

/**
 * A SignResponse or SignStreamResponse, whose signatures are made as the transport takes them and
 * so are never stored. Not thread-safe.
 *
 * <p>It leaves splices out when that makes it fit a stock gRPC client. Splices can add 11 kB to a
 * signature, and a client cannot know beforehand how many it will get. A signature is valid without
 * them, so a client need only allow for the size with no splices. Refusing the request instead
 * would break clients that have raised their limit, which the server cannot see.
 */
final class EncodedSignResponse extends InputStream implements Drainable, KnownLength {
  /** The largest message that gRPC's clients receive by default. */
  static final int STOCK_LIMIT_BYTES = 4 << 20;

  static final MethodDescriptor.Marshaller<EncodedSignResponse> MARSHALLER =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(EncodedSignResponse response) {
          return response;
        }

        @Override
        public EncodedSignResponse parse(InputStream in) {
          throw new UnsupportedOperationException("a server only sends responses");
        }
      };

  /** Small enough to stay in the CPU's nearest cache. */
  private static final int BUFFER_BYTES = 8 << 10;

  private final String[] ids;

  // Each item has a whole result, or else a place in a run.
  private final @Nullable SignResult[] whole;
  private final @Nullable SignedRun[] runs;
  private final int[] places;

  /** Of the signatures in runs. A shorter one leaves out the splices, which come last. */
  private final int[] lengths;

  private long bytes;
  private @Nullable InputStream unread;

  EncodedSignResponse(String[] ids) {
    this.ids = ids;
    whole = new SignResult[ids.length];
    runs = new SignedRun[ids.length];
    places = new int[ids.length];
    lengths = new int[ids.length];
  }

  void setSignatures(int[] items, SignedRun run) {
    for (int place = 0; place < items.length; place++) {
      runs[items[place]] = run;
      places[items[place]] = place;
      lengths[items[place]] = run.length(place, true);
    }
  }

  void setBundle(int item, byte[] bundle) {
    whole[item] = SignResult.newBuilder().setId(ids[item]).setBundle(unsafeWrap(bundle)).build();
  }

  void setError(int[] items, ItemError error) {
    for (int item : items) {
      whole[item] = SignResult.newBuilder().setId(ids[item]).setError(error).build();
    }
  }

  /** Says that every item has its result, and leaves out as few splices as make them fit. */
  void finish() {
    for (int i = 0; i < ids.length; i++) {
      bytes += size(i);
    }
    if (bytes <= STOCK_LIMIT_BYTES) {
      return;
    }
    long untrimmed = bytes;
    @Nullable SignResult[] original = whole.clone();
    int[] originalLengths = lengths.clone();
    // Repeats go first: a receiver of the whole stream needs only one copy of a run's splices.
    for (boolean repeats : new boolean[] {true, false}) {
      for (int i = 0; i < ids.length && bytes > STOCK_LIMIT_BYTES; i++) {
        if (repeats == (places[i] > 0)) {
          bytes -= size(i);
          dropSplices(i);
          bytes += size(i);
        }
      }
    }
    if (bytes > STOCK_LIMIT_BYTES) {
      // Only a client with a higher limit can have asked for so much.
      bytes = untrimmed;
      System.arraycopy(originalLengths, 0, lengths, 0, lengths.length);
      System.arraycopy(original, 0, whole, 0, whole.length);
    }
  }

  private void dropSplices(int item) {
    SignResult result = whole[item];
    if (result == null) {
      lengths[item] = Objects.requireNonNull(runs[item]).length(places[item], false);
    } else if (result.hasBundle()) {
      try {
        setBundle(item, Bundle.parse(result.getBundle().toByteArray()).withoutSplices());
      } catch (RejectedException e) {
        throw new AssertionError("the queue made a malformed bundle", e);
      }
    }
  }

  private int size(int item) {
    SignResult result = whole[item];
    return fieldSize(result != null ? result.getSerializedSize() : resultSize(item));
  }

  private int resultSize(int item) {
    return fieldSize(lengths[item])
        + (ids[item].isEmpty()
            ? 0
            : CodedOutputStream.computeStringSize(SignResult.ID_FIELD_NUMBER, ids[item]));
  }

  /** Both fields that this measures have a tag of one byte. */
  private static int fieldSize(int length) {
    return 1 + CodedOutputStream.computeUInt32SizeNoTag(length) + length;
  }

  @Override
  public int drainTo(OutputStream target) throws IOException {
    if (unread != null) {
      return (int) unread.transferTo(target);
    }
    unread = InputStream.nullInputStream();
    CodedOutputStream out =
        CodedOutputStream.newInstance(target, (int) Math.min(bytes, BUFFER_BYTES));
    for (int i = 0; i < ids.length; i++) {
      SignResult result = whole[i];
      if (result != null) {
        out.writeMessage(SignResponse.RESULTS_FIELD_NUMBER, result);
      } else {
        writeSignature(i, out);
      }
    }
    out.flush();
    return Math.toIntExact(bytes);
  }

  private void writeSignature(int item, CodedOutputStream out) throws IOException {
    out.writeTag(SignResponse.RESULTS_FIELD_NUMBER, WireFormat.WIRETYPE_LENGTH_DELIMITED);
    out.writeUInt32NoTag(resultSize(item));
    byte[] signature = Objects.requireNonNull(runs[item]).signature(places[item]);
    out.writeByteArray(SignResult.SIGNATURE_FIELD_NUMBER, signature, 0, lengths[item]);
    if (!ids[item].isEmpty()) {
      out.writeString(SignResult.ID_FIELD_NUMBER, ids[item]);
    }
  }

  @Override
  public int available() throws IOException {
    return unread != null ? unread.available() : Math.toIntExact(bytes);
  }

  @Override
  public int read() throws IOException {
    return unread().read();
  }

  @Override
  public int read(byte[] out, int at, int length) throws IOException {
    return unread().read(out, at, length);
  }

  /** Netty's transport drains a message instead of reading it. */
  private InputStream unread() throws IOException {
    if (unread == null) {
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      drainTo(all);
      unread = new ByteArrayInputStream(all.toByteArray());
    }
    return Objects.requireNonNull(unread);
  }
}
