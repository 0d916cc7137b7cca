package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import io.grpc.StatusException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;

/** The quick parser of requests to sign, against protobuf's. */
class ItemToSignTest {
  private static final int[] FIELDS = {1, 2, 3, 4, 5, 6, 7, 9, 11};
  private static final byte[][] VALUES = {{}, {'a'}, {'b'}, {10, 1, 'x'}};

  /** Returns all that the server reads of each item, or "invalid". */
  static Object read(RequestParser.Decoder<List<ItemToSign>> decoder, byte[] frame) {
    try {
      return RequestParser.parse(decoder, frame, 256).stream()
          .map(
              item ->
                  List.of(
                      Arrays.toString(item.content()),
                      item.isDigest(),
                      item.id(),
                      item.rest().toBuilder().clearMessage().clearDigest().clearId().build()))
          .toList();
    } catch (StatusException e) {
      return "invalid";
    }
  }

  static Object readByProtobuf(byte[] frame) {
    return read(
        bytes -> SignRequest.parseFrom(bytes).getItemsList().stream().map(ItemToSign::of).toList(),
        frame);
  }

  @Test
  void fieldsInAnyOrderRepeatedOrDamagedAreReadAsProtobufReadsThem() throws IOException {
    Random random = new Random(1);
    int invalid = 0;
    for (int round = 0; round < 30_000; round++) {
      ByteArrayOutputStream request = new ByteArrayOutputStream();
      for (int items = random.nextInt(5); items > 0; items--) {
        ByteArrayOutputStream item = new ByteArrayOutputStream();
        if (random.nextBoolean()) {
          field(item, 1 + random.nextInt(2), VALUES[random.nextInt(VALUES.length)]);
        }
        for (int fields = random.nextInt(4); fields > 0; fields--) {
          int field = FIELDS[random.nextInt(FIELDS.length)];
          field(item, field, VALUES[field == 11 ? 3 : random.nextInt(VALUES.length)]);
        }
        field(request, random.nextInt(10) == 0 ? 2 : 1, item.toByteArray());
      }
      byte[] frame = request.toByteArray();
      if (frame.length > 0 && round % 3 == 0) {
        frame[random.nextInt(frame.length)] ^= (byte) (1 << random.nextInt(8));
      }
      Object expected = readByProtobuf(frame);
      assertEquals(expected, read(ItemToSign::parse, frame), Arrays.toString(frame));
      invalid += expected.equals("invalid") ? 1 : 0;
    }
    assertTrue(invalid > 1000 && invalid < 15_000, invalid + " were invalid");
  }

  @Test
  void neighboursThatDifferOnlyInContentAndIdShareTheRest() throws IOException {
    SignItem.Builder item = SignItem.newBuilder().setKey("k").setStream("s").setContext("c");
    List<ItemToSign> items =
        ItemToSign.parse(
            SignRequest.newBuilder()
                .addItems(item.setMessage(ByteString.copyFromUtf8("one")).setId("1"))
                .addItems(item.setMessage(ByteString.copyFromUtf8("other")).setId("2"))
                .build()
                .toByteArray());
    assertSame(items.get(0).rest(), items.get(1).rest());
  }

  private static void field(ByteArrayOutputStream to, int number, byte[] value) throws IOException {
    CodedOutputStream out = CodedOutputStream.newInstance(to, 32);
    out.writeByteArray(number, value);
    out.flush();
  }
}
