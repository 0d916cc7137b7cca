package org.splicesig.benchmarks.soak;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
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
  private static final int MESSAGE_BYTES = 100;
  private static final String NO_SERIAL = "#".repeat(SERIAL_DIGITS);
  private static final HexFormat HEX = HexFormat.of();

  /** An item to verify, and why it should be rejected: unspecified if it is genuine. */
  record Claim(VerifyItem item, RejectionReason reason) {}

  /** A request for each item, end to end, which to protobuf is one request of them all. */
  private final byte[] bytes;

  /** Where each item starts, and then where the last ends. */
  private final int[] starts;

  private final int[] idAt;
  private final int[] messageAt;
  private final List<RejectionReason> reasons;

  /** The key that signs these items, or empty if they are to be verified. */
  final String key;

  private EncodedRequest(
      List<? extends MessageLite> requests, String key, List<RejectionReason> reasons) {
    this.key = key;
    this.reasons = reasons;
    starts = new int[requests.size() + 1];
    idAt = new int[requests.size()];
    messageAt = new int[requests.size()];
    for (int i = 0; i < idAt.length; i++) {
      starts[i + 1] = starts[i] + requests.get(i).getSerializedSize();
      idAt[i] = starts[i + 1] - ID_DIGITS; // The id is the last field.
      messageAt[i] =
          key.isEmpty()
              ? idAt[i]
              : starts[i] + requests.get(i).toByteString().toString(ISO_8859_1).indexOf(NO_SERIAL);
    }
    bytes =
        ByteString.copyFrom(requests.stream().map(MessageLite::toByteString).toList())
            .toByteArray();
  }

  static EncodedRequest toSign(String key, String stream) {
    List<SignRequest> requests = new ArrayList<>();
    for (int i = 0; i < ITEMS; i++) {
      SignItem.Builder item = SignItem.newBuilder().setKey(key).setStream(stream);
      item.setId(blankId(i)).setMessage(message(blankId(i)));
      requests.add(SignRequest.newBuilder().addItems(item).build());
    }
    return new EncodedRequest(requests, key, List.of());
  }

  /** Takes at most 256 claims, none with tags or a force. */
  static EncodedRequest toVerify(List<Claim> claims) {
    List<VerifyRequest> requests = new ArrayList<>();
    for (Claim claim : claims) {
      VerifyItem.Builder item = claim.item.toBuilder().setId(blankId(requests.size()));
      requests.add(VerifyRequest.newBuilder().addItems(item).build());
    }
    return new EncodedRequest(requests, "", claims.stream().map(Claim::reason).toList());
  }

  private static String blankId(int place) {
    return NO_SERIAL + HEX.toHexDigits((byte) place);
  }

  /** Returns the message that is signed under this id. */
  static ByteString message(String id) {
    return UnsafeByteOperations.unsafeWrap(Arrays.copyOf(id.getBytes(US_ASCII), MESSAGE_BYTES));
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
    return idAt.length;
  }

  RejectionReason reason(int place) {
    return reasons.get(place);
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
    for (int i = 0; i < size(); i++) {
      System.arraycopy(digits, 0, bytes, idAt[i], SERIAL_DIGITS);
      System.arraycopy(digits, 0, bytes, messageAt[i], SERIAL_DIGITS);
    }
    for (int from, to = 0; (from = places.nextSetBit(to)) >= 0; ) {
      to = places.nextClearBit(from);
      out.write(bytes, starts[from], starts[to] - starts[from]);
    }
  }
}
