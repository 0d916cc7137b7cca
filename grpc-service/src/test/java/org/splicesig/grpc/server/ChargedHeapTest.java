package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.item;
import static org.splicesig.grpc.server.Peer.listItem;
import static org.splicesig.grpc.server.Peer.listed;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.SignMode;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.ListedMessages;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.TreeHasher;

/** The heap that waiting items really keep is no more than their client is charged. */
class ChargedHeapTest extends ServiceFixture {
  private static final int MESSAGES = 8000;

  enum Shape {
    SINGLES(MESSAGES, i -> item("m" + i)),
    ONE_ITEM_STREAMS(MESSAGES, i -> item("m").setStream("s" + i)),
    ONE_ITEM_CONTEXTS(MESSAGES, i -> item("m").setStream("s" + i).setContext(longContext(i))),
    ONE_ITEM_LISTS(MESSAGES, i -> listItem(1).setStream("s" + i).setContext(longContext(i))),
    LONG_LISTS(4, i -> listItem(MESSAGES)),
    OWN_CONTEXTS(1, i -> SignItem.newBuilder().setList(withOwnContexts()));

    private final int count;

    @SuppressWarnings("ImmutableEnumChecker") // Each is a pure function.
    private final IntFunction<SignItem.Builder> maker;

    Shape(int count, IntFunction<SignItem.Builder> maker) {
      this.count = count;
      this.maker = maker;
    }

    SignStreamRequest frame() {
      SignStreamRequest.Builder frame = SignStreamRequest.newBuilder();
      IntStream.range(0, count).mapToObj(maker).forEach(frame::addItems);
      return frame.build();
    }
  }

  private static String longContext(int i) {
    return "c".repeat(250) + i;
  }

  private static ListedMessages.Builder withOwnContexts() {
    ListedMessages.Builder list = listed(MESSAGES);
    IntStream.range(0, MESSAGES)
        .forEach(i -> list.addContexts(ByteString.copyFromUtf8(longContext(i))));
    return list;
  }

  /** The serial collector leaves some dead objects in place, except in every fourth collection. */
  private static long liveBytes() {
    long least = Long.MAX_VALUE;
    for (int i = 0; i < 4; i++) {
      System.gc();
      long live =
          ManagementFactory.getMemoryPoolMXBeans().stream()
              .filter(pool -> pool.getType() == MemoryType.HEAP)
              .mapToLong(pool -> pool.getCollectionUsage().getUsed())
              .sum();
      least = Math.min(least, live);
    }
    return least;
  }

  /** Ends a stream, and holds the heap that this frees against the charge that it frees. */
  private void assertCharged(DirectStream<?> stream) {
    long live = liveBytes();
    long charged = service.shared.budget.itemBytes();
    stream.cancel();
    await(() -> signStats().depth() == 0);
    long kept = live - liveBytes();
    assertTrue(kept <= charged, kept + " bytes are kept and " + charged + " charged");
  }

  private <R> DirectStream<R> open(Function<ServerCall<byte[], R>, Call<?, R>> handler) {
    return new DirectStream<>(Methods.SIGN_STREAM, DirectStream.connection(), handler);
  }

  @ParameterizedTest
  @CsvSource({
    "SINGLES, SPLICED, false",
    "ONE_ITEM_STREAMS, SPLICED, true",
    "ONE_ITEM_CONTEXTS, SPLICED, false",
    "ONE_ITEM_CONTEXTS, SPLICED, true",
    "ONE_ITEM_LISTS, SPLICED, true",
    "LONG_LISTS, SPLICED, false",
    "OWN_CONTEXTS, SPLICED, false",
    "OWN_CONTEXTS, SIMPLE, false",
    "OWN_CONTEXTS, SIMPLE, true"
  })
  void signing(Shape shape, SignMode mode, boolean signedAndUnread) throws Exception {
    limits = new ServiceSettings.Limits(1 << 20, 4 * MESSAGES, 4 << 20, 256 << 20);
    Gate gate = new Gate();
    // With one seal in flight, as with a local key, the charge allows for no further splices.
    keys.put(
        "default",
        new ServiceSettings.Key(
            gate,
            new ServiceSettings.Tuning(mode, null, null, Double.POSITIVE_INFINITY, 1, null, null)));
    Peer peer = start();
    SignStreamRequest frame = shape.frame();
    DirectStream<EncodedSignResponse> stream =
        open(call -> new SignCall(service.shared, call, new Metadata()));
    if (mode == SignMode.SPLICED) {
      // Fills the table of streams, which has a bound of its own, and gives each stream a splice.
      stream.receive(frame);
      stream.responses.take().close();
      IntStream.range(0, 32).forEach(i -> peer.sign(item("between")));
    }
    await(() -> service.shared.budget.itemBytes() == 0);
    gate.shut();
    stream.ready = false;
    stream.receive(frame);
    if (signedAndUnread) {
      gate.open.complete(null);
      await(() -> signStats().depth() == 0);
    }
    try {
      assertCharged(stream);
    } finally {
      gate.open.complete(null);
      Reference.reachabilityFence(frame);
    }
  }

  /** Each part is as short as can be, has a head of its own, and passes every check of a hash. */
  @ParameterizedTest
  @CsvSource({"0, true", "8, true", "16, true", "8, false"})
  void deferringForgedPartsOrTheirSignatures(int splices, boolean bundled) throws Exception {
    start();
    int parts = 3000;
    Random random = new Random(splices);
    DirectStream<VerifyStreamResponse> stream =
        open(call -> new VerifyStreamCall(service.shared, call, new Metadata()));
    stream.receive(claims(parts, forge(parts, splices, random), bundled));
    assertEquals(List.of(), List.copyOf(stream.responses));
    assertEquals(parts, service.verifyStats().depth());
    assertCharged(stream);
  }

  private static VerifyStreamRequest claims(int parts, ByteString bundle, boolean bundled)
      throws Exception {
    VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
    VerifyItem.Builder item = VerifyItem.newBuilder().setSigner("default");
    if (bundled) {
      item.setList(listed(0).addAllMessages(Collections.nCopies(parts, ByteString.EMPTY)));
      return frame.addItems(item.setId("1").setBundle(bundle)).build();
    }
    MessageList messages = MessageList.of(Collections.nCopies(parts, new byte[0]));
    item.setMessage(ByteString.EMPTY);
    for (byte[] signature : Bundle.parse(bundle.toByteArray()).signatures(messages)) {
      frame.addItems(
          item.setId("" + frame.getItemsCount()).setSignature(ByteString.copyFrom(signature)));
    }
    return frame.build();
  }

  private ByteString forge(int parts, int splices, Random random) throws Exception {
    TreeHasher hasher = new TreeHasher();
    ByteBuffer out = ByteBuffer.allocate(parts * 3000);
    out.put(new byte[] {'S', 'S', 'B', 'N', 1}).putInt(parts);
    for (int i = 0; i < parts; i++) {
      byte[] salt = bytes(16, random);
      out.put((byte) (splices == 0 ? 1 : 2))
          .put(HexFormat.of().parseHex(key.publicKey().id().toString()))
          .putLong(time.currentTimeMillis())
          .putInt(1)
          .put(hasher.leaf(ByteBuffer.allocate(48).put(salt).put(Message.of("").digest()).array()));
      List<byte[]> entries = IntStream.range(0, splices).mapToObj(n -> bytes(32, random)).toList();
      MerkleTree history = null;
      if (splices > 0) {
        history =
            MerkleTree.build(
                splices, (n, to, at) -> System.arraycopy(entries.get(n), 0, to, at, 32), hasher);
        out.put(bytes(16, random)).putInt(splices).putInt(splices);
        out.put(history.root()).put(bytes(32, random));
      }
      out.putShort((short) 1).put((byte) 0); // The seal.
      out.putInt(1).putInt(0).putInt(1).put((byte) 2).put(salt).put((byte) splices);
      for (int n = 0; n < splices; n++) {
        out.putInt(n).put(entries.get(n)).put(history.inclusionProof(n));
      }
    }
    return ByteString.copyFrom(out.flip());
  }

  private static byte[] bytes(int count, Random random) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }
}
