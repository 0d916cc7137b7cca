package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Bundles.verdict;
import static org.splicesig.Signing.KEY;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The fuzz target for bundles. Every message is the same, so any length of list can be tried. */
class BundleFuzzTest {
  enum Form {
    BUNDLE
  }

  private static final int MOST_MESSAGES = 1024;
  private static final MessageList SIGNED = copies("signed");
  private static final MessageList NEVER_SIGNED = copies("never signed");

  private final List<byte[]> issued = new ArrayList<>();
  private final Set<ByteString> issuedWithoutSplices = new HashSet<>();

  BundleFuzzTest() throws RejectedException {
    sign(SignQueue.builder(KEY).maxBatch(24), 7);
    sign(SignQueue.builder(KEY).mode(SignMode.MERKLE), 2);
    sign(SignQueue.builder(KEY).mode(SignMode.SIMPLE), 1);
    issued.add(Bundle.join(List.of(issued.get(5), issued.get(0))));
  }

  private static MessageList copies(String body) {
    return MessageList.ofMessages(Collections.nCopies(MOST_MESSAGES, Message.of(body)));
  }

  private void sign(SignQueue.Builder builder, int rounds) throws RejectedException {
    try (SignQueue queue = builder.stepped().build()) {
      for (int round = 0; round < rounds; round++) {
        List<CompletableFuture<byte[]>> signed = new ArrayList<>();
        for (int i = 0; i <= round % 3; i++) {
          signed.add(queue.signBundle(SIGNED.subList(0, 2 + round * 4 + i), "s" + (round + i) % 4));
        }
        Signing.drain(queue);
        for (CompletableFuture<byte[]> future : signed) {
          Bundle bundle = Bundle.parse(future.join());
          MessageList messages = SIGNED.subList(0, bundle.size());
          issuedWithoutSplices.addAll(withoutSplices(bundle.signatures(messages)));
          issued.add(future.join());
          issued.add(
              bundle.cut(
                  messages, IntStream.range(0, bundle.size()).filter(i -> i % 5 < 2).toArray()));
        }
      }
    }
  }

  List<byte[]> seeds(Form form) {
    return issued;
  }

  boolean accepts(Form form, byte[] input) throws Exception {
    Bundle bundle;
    try {
      bundle = Bundle.parse(input);
    } catch (RejectedException e) {
      assertEquals(e.reason() + ", message 0", verdict(SIGNED.subList(0, 1), input));
      return false;
    }
    assertArrayEquals(input, Bundle.join(List.of(input)));
    int size = Math.min(bundle.size(), MOST_MESSAGES);
    assertNotEquals("valid", verdict(NEVER_SIGNED.subList(0, size), input));
    MessageList messages = SIGNED.subList(0, size);
    String verdict = verdict(messages, input);
    List<byte[]> signatures;
    try {
      signatures = bundle.signatures(messages);
    } catch (RejectedException e) {
      assertEquals("mismatch, " + e.range().orElseThrow(), verdict);
      return false;
    }
    List<ByteString> expanded = withoutSplices(signatures);
    byte[] packed = Bundle.pack(messages, signatures);
    assertEquals(expanded, withoutSplices(Bundle.parse(packed).signatures(messages)));
    boolean valid = verdict.equals("valid");
    assertEquals(issuedWithoutSplices.containsAll(expanded), valid, "only a forgery is rejected");
    return valid;
  }

  private static List<ByteString> withoutSplices(List<byte[]> signatures) throws RejectedException {
    List<ByteString> stripped = new ArrayList<>();
    for (byte[] signature : signatures) {
      stripped.add(ByteString.copyFrom(SignatureInfo.parse(signature).withoutSplices()));
    }
    return stripped;
  }

  @Test
  void everySeedIsAccepted() throws Exception {
    for (byte[] seed : seeds(Form.BUNDLE)) {
      assertTrue(accepts(Form.BUNDLE, seed), () -> HexFormat.of().formatHex(seed));
    }
  }

  @Test
  void oneSeedsStartWithAnothersEndGetsAVerdict() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 3000; round++) {
      ByteString start = ByteString.copyFrom(issued.get(random.nextInt(issued.size())));
      ByteString end = ByteString.copyFrom(issued.get(random.nextInt(issued.size())));
      int at = random.nextInt(Math.min(start.size(), end.size()));
      accepts(Form.BUNDLE, start.substring(0, at).concat(end.substring(at)).toByteArray());
    }
  }
}
