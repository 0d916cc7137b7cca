package org.splicesig.benchmarks.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.MessageList;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.ListedMessages;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.VerifyItem;

/**
 * What an item holds. Each of its messages begins with a name, such as the item's id. So does each
 * digest, which is of no known message: the server cannot tell, and the generator hashes nothing.
 */
enum ItemForm {
  SINGLE,
  MESSAGE_LIST,
  DIGEST_LIST;

  static final int LIST_SIZE = 64;

  private static final int MESSAGE_BYTES = 100;
  private static final int ITEMS_PER_LIST = 32;
  private static final int LISTS_PER_LARGE_REQUEST = 16;

  /** Returns the form of the item at this place in a frame. */
  static ItemForm at(int place) {
    if (place % ITEMS_PER_LIST != ITEMS_PER_LIST / 2) {
      return SINGLE;
    }
    return place / ITEMS_PER_LIST % 2 == 0 ? MESSAGE_LIST : DIGEST_LIST;
  }

  /** Returns the forms of a large request's items, which hold this many messages in all. */
  static List<ItemForm> ofLargeRequest(int messages) {
    List<ItemForm> forms =
        new ArrayList<>(
            Collections.nCopies(messages - LISTS_PER_LARGE_REQUEST * LIST_SIZE, SINGLE));
    forms.addAll(Collections.nCopies(LISTS_PER_LARGE_REQUEST / 2, MESSAGE_LIST));
    forms.addAll(Collections.nCopies(LISTS_PER_LARGE_REQUEST / 2, DIGEST_LIST));
    return forms;
  }

  SignItem.Builder toSign(String name) {
    SignItem.Builder item = SignItem.newBuilder();
    return this == SINGLE ? item.setMessage(message(name)) : item.setList(list(name));
  }

  /** Takes the signature or bundle that was given for {@code toSign(name)}. */
  VerifyItem.Builder toVerify(String name, ByteString proof) {
    VerifyItem.Builder item = VerifyItem.newBuilder();
    return this == SINGLE
        ? item.setMessage(message(name)).setSignature(proof)
        : item.setList(list(name)).setBundle(proof);
  }

  /** Returns a list as the library takes it. */
  static MessageList decode(ListedMessages list) {
    return list.getMessagesCount() == 0
        ? MessageList.ofDigests(list.getDigests().toByteArray())
        : MessageList.of(list.getMessagesList().stream().map(ByteString::toByteArray).toList());
  }

  private static ByteString message(String name) {
    return padded(name, MESSAGE_BYTES);
  }

  private ListedMessages.Builder list(String name) {
    int length = this == MESSAGE_LIST ? MESSAGE_BYTES : Wire.DIGEST_BYTES;
    List<ByteString> each =
        IntStream.range(0, LIST_SIZE).mapToObj(i -> padded(name + "/" + i, length)).toList();
    ListedMessages.Builder list = ListedMessages.newBuilder();
    return this == MESSAGE_LIST
        ? list.addAllMessages(each)
        : list.setDigests(ByteString.copyFrom(each));
  }

  private static ByteString padded(String text, int length) {
    return UnsafeByteOperations.unsafeWrap(Arrays.copyOf(text.getBytes(US_ASCII), length));
  }
}
