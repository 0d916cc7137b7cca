package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import com.google.protobuf.BytesValue;
import com.google.protobuf.Parser;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.IOException;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.proto.v1.ListedMessages;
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
  private static final ListedMessages BODIES =
      ListedMessages.newBuilder()
          .addAllMessages(List.of(DIGEST, ByteString.EMPTY))
          .addAllContexts(List.of(ByteString.EMPTY, DIGEST))
          .build();
  private static final ListedMessages DIGESTS =
      ListedMessages.newBuilder().setDigests(DIGEST.concat(DIGEST)).build();

  List<byte[]> seeds(Form form) {
    if (form == Form.SIGN_REQUEST) {
      return List.of(
          SignRequest.newBuilder()
              .addItems(SignItem.newBuilder().setMessage(DIGEST).setContext("c").setStream("s"))
              .addItems(SignItem.newBuilder().setDigest(DIGEST).setRawContext(DIGEST).setId("1"))
              .build()
              .toByteArray(),
          SignRequest.newBuilder()
              .addItems(SignItem.newBuilder().setList(BODIES).setStream("s"))
              .addItems(SignItem.newBuilder().setList(DIGESTS).setContext("c"))
              .build()
              .toByteArray());
    }
    VerifyItem.Builder list = VerifyItem.newBuilder().setSigner("a").setBundle(DIGEST);
    VerifyItem.Builder item = VerifyItem.newBuilder().setSigner("a").setSignature(DIGEST);
    return List.of(
        VerifyStreamRequest.newBuilder()
            .addItems(item.setMessage(DIGEST).setContext("c").addTags("t"))
            .addItems(item.setDigest(DIGEST).setRawContext(DIGEST).setId("1"))
            .addForceIds("1")
            .addForceTags("t")
            .build()
            .toByteArray(),
        VerifyStreamRequest.newBuilder()
            .addItems(list.setList(BODIES).addTags("t"))
            .addItems(list.setList(DIGESTS).setContext("c"))
            .build()
            .toByteArray());
  }

  boolean accepts(Form form, byte[] input) throws IOException {
    try {
      if (form == Form.SIGN_REQUEST) {
        List<SignItem> items = parse(SignRequest.parser(), input).getItemsList();
        assertWithinLimit(items.stream().map(SignItem::getList).toList());
        assertEquals(
            ItemToSignTest.readByProtobuf(input), ItemToSignTest.read(ItemToSign::parse, input));
        for (SignItem item : items) {
          if (item.hasList()) {
            decode(item.getList(), ItemDecoder.context(item));
          } else {
            ItemDecoder.content(ItemToSign.of(item), LIMITS);
          }
        }
      } else {
        List<VerifyItem> items = parse(VerifyStreamRequest.parser(), input).getItemsList();
        assertWithinLimit(items.stream().map(VerifyItem::getList).toList());
        for (VerifyItem item : items) {
          ItemDecoder.signer(item);
          ItemDecoder.proof(item);
          if (item.hasList()) {
            decode(item.getList(), ItemDecoder.context(item));
          } else {
            ItemDecoder.message(item, LIMITS);
          }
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

  private static void assertWithinLimit(List<ListedMessages> lists) {
    assertTrue(lists.stream().mapToInt(ItemDecoder::count).sum() <= MAX_ITEMS, "messages");
    assertTrue(
        lists.stream().mapToInt(ListedMessages::getContextsCount).sum() <= MAX_ITEMS, "contexts");
  }

  /** A list must hold exactly the messages that it is charged for. */
  private static void decode(ListedMessages list, ByteString context) throws ItemException {
    assertEquals(ItemDecoder.count(list), ItemDecoder.list(list, context, LIMITS).size());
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

  /** Protobuf merges the lists of an item that has the field twice. */
  @Test
  void aListInSeveralPiecesCountsAsThemAll() throws Exception {
    ByteString piece = SignItem.newBuilder().setList(Peer.listed(2)).build().toByteString();
    for (int pieces : new int[] {2, 3}) {
      ByteString item = ByteString.copyFrom(Collections.nCopies(pieces, piece));
      byte[] request = BytesValue.of(item).toByteArray(); // Its field has the items' number.
      assertEquals(pieces == 2, accepts(Form.SIGN_REQUEST, request));
    }
  }
}
