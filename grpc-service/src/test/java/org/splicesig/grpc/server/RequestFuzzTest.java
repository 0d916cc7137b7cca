package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.Parser;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyStreamRequest;

/** The fuzz target for the requests that the server counts and then parses. */
class RequestFuzzTest {
  enum Form {
    SIGN_REQUEST,
    VERIFY_REQUEST
  }

  private static final int MAX_ITEMS = 4;
  private static final ServiceSettings.Limits LIMITS =
      new ServiceSettings.Limits(64, MAX_ITEMS, 1 << 20, 1 << 22, 1);
  private static final ByteString DIGEST = ByteString.copyFrom(new byte[32]);

  List<byte[]> seeds(Form form) {
    if (form == Form.SIGN_REQUEST) {
      return List.of(
          SignRequest.newBuilder()
              .addItems(SignItem.newBuilder().setMessage(DIGEST).setContext("c").setStream("s"))
              .addItems(SignItem.newBuilder().setDigest(DIGEST).setRawContext(DIGEST).setId("1"))
              .build()
              .toByteArray());
    }
    VerifyItem.Builder item = VerifyItem.newBuilder().setSigner("a").setSignature(DIGEST);
    return List.of(
        VerifyStreamRequest.newBuilder()
            .addItems(item.setMessage(DIGEST).setContext("c").addTags("t"))
            .addItems(item.setDigest(DIGEST).setRawContext(DIGEST).setId("1"))
            .addForceIds("1")
            .addForceTags("t")
            .build()
            .toByteArray());
  }

  boolean accepts(Form form, byte[] input) throws IOException {
    try {
      if (form == Form.SIGN_REQUEST) {
        for (SignItem item : parse(SignRequest.parser(), input).getItemsList()) {
          ItemDecoder.content(ItemToSign.of(item), LIMITS);
        }
      } else {
        for (VerifyItem item : parse(VerifyStreamRequest.parser(), input).getItemsList()) {
          ItemDecoder.signer(item);
          ItemDecoder.message(item, LIMITS);
        }
      }
      return true;
    } catch (StatusException e) {
      assertEquals(Status.Code.INVALID_ARGUMENT, e.getStatus().getCode());
      return false;
    } catch (ItemException e) {
      return false;
    }
  }

  private static <T extends com.google.protobuf.Message> T parse(Parser<T> parser, byte[] frame)
      throws StatusException, IOException {
    T request = RequestParser.parse(RequestParser.decoder(parser), frame, MAX_ITEMS);
    assertEquals(parser.parseFrom(frame), request);
    for (Object field : request.getAllFields().values()) {
      assertFalse(field instanceof List<?> list && list.size() > MAX_ITEMS, "a list is too long");
    }
    return request;
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
