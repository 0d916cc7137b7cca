package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.splicesig.Signing.message;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MessageListTest {
  @Test
  void everyFactoryGivesTheSameMessagesAndKeepsNoArray() {
    for (int size : new int[] {0, 1, 2, 40}) {
      List<Message> expected = IntStream.range(0, size).mapToObj(Signing::message).toList();
      List<byte[]> bodies = Bundles.bodies(size);
      List<byte[]> digests = expected.stream().map(Message::digest).toList();
      byte[] packed = org.bouncycastle.util.Arrays.concatenate(digests.toArray(byte[][]::new));
      byte[] context = {'c'};
      List<MessageList> lists =
          List.of(
              MessageList.of(bodies),
              MessageList.ofMessages(expected),
              MessageList.ofDigests(digests),
              MessageList.ofDigests(packed));
      MessageList named = lists.get(0).withContext(context);
      for (List<byte[]> given : List.of(bodies, digests, List.of(packed, context))) {
        given.forEach(array -> Arrays.fill(array, (byte) 0));
      }
      lists.forEach(list -> assertEquals(expected, list));
      assertEquals(expected.stream().map(message -> message.withContext("c")).toList(), named);
    }
  }

  @Test
  void everyRangeKeepsItsMessagesContexts() {
    for (String contexts : List.of("aaaa", "aaab", "baaa", "abcd")) {
      List<Message> expected =
          IntStream.range(0, 4)
              .mapToObj(i -> message(i).withContext(contexts.substring(i, i + 1)))
              .toList();
      MessageList list = MessageList.ofMessages(expected);
      for (int from = 0; from < 4; from++) {
        for (int to = from; to <= 4; to++) {
          assertEquals(expected.subList(from, to), list.subList(from, to));
        }
        byte[] ofMessage = new byte[35];
        byte[] ofList = new byte[35];
        assertEquals(expected.get(from).copyTo(ofMessage, 1), list.copyTo(from, ofList, 1));
        assertArrayEquals(ofMessage, ofList);
      }
    }
  }

  @Test
  void badArgumentsAreRefused() {
    MessageList list = Bundles.list(2);
    assertThrows(IllegalArgumentException.class, () -> MessageList.ofDigests(new byte[33]));
    assertThrows(
        IllegalArgumentException.class, () -> MessageList.ofDigests(List.of(new byte[64])));
    assertThrows(IllegalArgumentException.class, () -> list.withContext(new byte[256]));
    assertThrows(IllegalArgumentException.class, () -> list.withContext("\ud800"));
    // Times 32, the last of these would wrap round to the first message.
    for (int outside : new int[] {-1, 2, 1 << 27}) {
      assertThrows(IndexOutOfBoundsException.class, () -> list.get(outside));
      assertThrows(IndexOutOfBoundsException.class, () -> list.copyTo(outside, new byte[64], 0));
    }
    assertThrows(IndexOutOfBoundsException.class, () -> list.subList(1, 3));
    assertThrows(UnsupportedOperationException.class, () -> list.set(0, message(1)));
  }
}
