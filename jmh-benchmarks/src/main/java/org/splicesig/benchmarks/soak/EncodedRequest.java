package org.splicesig.benchmarks.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.proto.v1.ListRange;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;

/**
 * A request's items, encoded once and sent many times under new ids, with the answers that they
 * should get. An id is a request's serial number and the item's place, in hexadecimal. A message to
 * sign begins with its id, so that no two are alike. Thread-safe.
 */
final class EncodedRequest {
  static final int ITEMS = 128;

  private static final int SERIAL_DIGITS = 10;
  private static final int ID_DIGITS = SERIAL_DIGITS + 2;
  private static final String NO_SERIAL = "#".repeat(SERIAL_DIGITS);
  private static final HexFormat HEX = HexFormat.of();

  /**
   * An item to verify.
   *
   * @param reason why it should be rejected: unspecified if it is genuine
   * @param rejected for a forged list, how many messages from the first should be given that reason
   */
  record Claim(VerifyItem item, RejectionReason reason, int rejected) {
    Claim(VerifyItem item, RejectionReason reason) {
      this(item, reason, 0);
    }

    static Claim genuine(VerifyItem item) {
      return new Claim(item, RejectionReason.REJECTION_REASON_UNSPECIFIED);
    }
  }

  /** What an item's answer is judged by. Only a forged list has a range that is not empty. */
  record Expected(boolean isList, RejectionReason reason, ListRange range) {
    Expected(boolean isList, RejectionReason reason, int rejected) {
      this(isList, reason, ListRange.newBuilder().setCount(rejected).build());
    }
  }

  /** A request for each item, end to end, which to protobuf is one request of them all. */
  private final byte[] bytes;

  /** Where each item starts, and then where the last ends. */
  private final int[] starts;

  /** Where the serial number goes: in each id, and in each message to sign. */
  private final int[] serialAt;

  private final List<Expected> expected;

  /** The key that signs these items, or empty if they are to be verified. */
  final String key;

  private EncodedRequest(
      List<? extends MessageLite> requests, String key, List<Expected> expected) {
    this.key = key;
    this.expected = expected;
    starts = new int[requests.size() + 1];
    for (int i = 0; i < requests.size(); i++) {
      starts[i + 1] = starts[i] + requests.get(i).getSerializedSize();
    }
    bytes =
        ByteString.copyFrom(requests.stream().map(MessageLite::toByteString).toList())
            .toByteArray();
    String text = new String(bytes, ISO_8859_1);
    serialAt =
        IntStream.iterate(
                text.indexOf(NO_SERIAL),
                at -> at >= 0,
                at -> text.indexOf(NO_SERIAL, at + SERIAL_DIGITS))
            .toArray();
  }

  static EncodedRequest toSign(String key, String stream) {
    List<SignRequest> requests = new ArrayList<>();
    List<Expected> expected = new ArrayList<>();
    for (int i = 0; i < ITEMS; i++) {
      SignItem.Builder item = ItemForm.at(i).toSign(blankId(i));
      item.setId(blankId(i)).setKey(key).setStream(stream);
      requests.add(SignRequest.newBuilder().addItems(item).build());
      expected.add(new Expected(item.hasList(), RejectionReason.REJECTION_REASON_UNSPECIFIED, 0));
    }
    return new EncodedRequest(requests, key, expected);
  }

  /** Takes at most 256 claims. */
  static EncodedRequest toVerify(List<Claim> claims) {
    List<VerifyRequest> requests = new ArrayList<>();
    List<Expected> expected = new ArrayList<>();
    for (Claim claim : claims) {
      VerifyItem.Builder item = claim.item.toBuilder().setId(blankId(requests.size()));
      requests.add(VerifyRequest.newBuilder().addItems(item).build());
      expected.add(new Expected(item.hasList(), claim.reason, claim.rejected));
    }
    return new EncodedRequest(requests, "", expected);
  }

  private static String blankId(int place) {
    return NO_SERIAL + HEX.toHexDigits((byte) place);
  }

  /** Throws {@link IllegalArgumentException} if this is no id. */
  static long serial(String id) {
    if (id.length() != ID_DIGITS) {
      throw new IllegalArgumentException("not an id");
    }
    return HexFormat.fromHexDigitsToLong(id, 0, SERIAL_DIGITS);
  }

  static int place(String id) {
    return HexFormat.fromHexDigits(id, SERIAL_DIGITS, id.length());
  }

  int size() {
    return expected.size();
  }

  Expected expected(String id) {
    return expected.get(place(id));
  }

  /** Returns the length of a request of the items at these places. */
  int length(BitSet places) {
    return places.cardinality() == size()
        ? bytes.length
        : places.stream().map(i -> starts[i + 1] - starts[i]).sum();
  }

  /** Writes that request. The ids are changed in place, which saves the generator a copy. */
  synchronized void write(long serial, BitSet places, OutputStream out) throws IOException {
    byte[] digits = HEX.toHexDigits(serial, SERIAL_DIGITS).getBytes(US_ASCII);
    for (int at : serialAt) {
      System.arraycopy(digits, 0, bytes, at, SERIAL_DIGITS);
    }
    for (int from, to = 0; (from = places.nextSetBit(to)) >= 0; ) {
      to = places.nextClearBit(from);
      out.write(bytes, starts[from], starts[to] - starts[from]);
    }
  }
}
