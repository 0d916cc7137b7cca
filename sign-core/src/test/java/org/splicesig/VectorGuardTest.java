package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Bundles.list;
import static org.splicesig.Bundles.verdict;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.drain;
import static org.splicesig.Signing.message;
import static org.splicesig.tree.VectorSwitch.LANES;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.TreeHasher;
import org.splicesig.tree.VectorSwitch;

/**
 * A fault in vector hashing, planted before each guard, changes no result and turns vectors off.
 */
class VectorGuardTest {
  private static final int SIZE = 64;

  /** The hashes to spoil, known by their first byte. */
  enum Target {
    BODIES('m'),
    LEAVES(0),
    NODES(1);

    private final int firstByte;

    Target(int firstByte) {
      this.firstByte = firstByte;
    }

    VectorSwitch spoil() {
      return VectorSwitch.onWith(
          (state, block) -> {
            for (int lane = 0; lane < LANES; lane++) {
              state[lane] ^= block[lane] >>> 24 == firstByte ? 1 : 0;
            }
          });
    }
  }

  @Test
  void hashingBodies() {
    try (VectorSwitch vectors = Target.BODIES.spoil()) {
      assertEquals(IntStream.range(0, SIZE).mapToObj(Signing::message).toList(), list(SIZE));
      assertFalse(vectors.isOn());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LEAVES", "NODES"})
  void signingAList(Target target) throws Exception {
    MessageList messages = list(SIZE);
    try (VectorSwitch vectors = target.spoil()) {
      byte[] bundle = Bundles.signed(messages);
      assertFalse(vectors.isOn());
      assertEquals("valid", verdict(messages, bundle));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LEAVES", "NODES"})
  void signingSingleMessages(Target target) throws Exception {
    try (VectorSwitch vectors = target.spoil()) {
      SignQueue queue = SignQueue.builder(KEY).stepped().build();
      List<CompletableFuture<byte[]>> signed =
          IntStream.range(0, SIZE).mapToObj(i -> queue.sign(message(i), "s" + i % 3)).toList();
      drain(queue);
      assertFalse(vectors.isOn());
      for (int i = 0; i < SIZE; i++) {
        assertEquals("a", Signing.verify(KEY, message(i), signed.get(i).getNow(null)).signer());
      }
    }
  }

  /**
   * The worst fault gives forged messages the hashes of genuine ones, in every pass from one on.
   */
  @Test
  void acceptingAForgery() throws Exception {
    MessageList genuine = list(SIZE);
    byte[] bundle = Bundles.signed(genuine);
    List<int[]> states = new ArrayList<>();
    try (VectorSwitch vectors = VectorSwitch.onWith((state, block) -> states.add(state.clone()))) {
      assertEquals("valid", verdict(genuine, bundle));
      assertTrue(vectors.isOn());
    }
    // Lying from the first pass spoils the leaves, and from the first after theirs, only nodes.
    for (int honestPasses : new int[] {0, SIZE / LANES}) {
      Iterator<int[]> recorded = states.iterator();
      AtomicInteger pass = new AtomicInteger();
      try (VectorSwitch vectors =
          VectorSwitch.onWith(
              (state, block) -> {
                int[] lie = recorded.next();
                if (pass.getAndIncrement() >= honestPasses) {
                  System.arraycopy(lie, 0, state, 0, lie.length);
                }
              })) {
        assertEquals("mismatch, messages 0 to 63", verdict(genuine.withContext("x"), bundle));
        assertFalse(vectors.isOn());
      }
    }
  }

  /** One wrong hash nearly always escapes the sample, and then shows only at the root. */
  @Test
  void rejectingAGenuineBundle() throws Exception {
    MessageList messages = list(SIZE);
    byte[] bundle = Bundles.signed(messages);
    for (int fault = 0; fault < 8 * LANES; fault++) {
      int lane = fault % LANES;
      AtomicInteger passesBefore = new AtomicInteger(fault / LANES);
      try (VectorSwitch vectors =
          VectorSwitch.onWith(
              (state, block) -> state[lane] ^= passesBefore.getAndDecrement() == 0 ? 1 : 0)) {
        assertEquals("valid", verdict(messages, bundle));
        assertFalse(vectors.isOn(), "fault " + fault);
      }
    }
  }

  /**
   * One bad node of eight. The level's own sample would catch 500 of these, and with the path it is
   * 937. Either is over eight standard deviations from the bound.
   */
  @Test
  void theSignerAlsoChecksAPath() throws Exception {
    byte[] leaves = new byte[LANES * TreeHasher.HASH_BYTES];
    TreeHasher hasher = new TreeHasher();
    int caught =
        timesCaught(
            (state, block) -> state[0] ^= 1,
            () ->
                MerkleTree.ofHashes(
                    LANES, out -> System.arraycopy(leaves, 0, out, 0, leaves.length), hasher));
    assertTrue(caught > 720, "caught " + caught);
  }

  /** One forged leaf of sixteen gets the genuine hash: 250 without the path, and 484 with it. */
  @Test
  void theVerifierAlsoChecksAPath() throws Exception {
    MessageList genuine = list(LANES);
    byte[] bundle = Bundles.signed(genuine);
    List<int[]> states = new ArrayList<>();
    try (VectorSwitch vectors = VectorSwitch.onWith((state, block) -> states.add(state.clone()))) {
      Bundle.parse(bundle).signatures(genuine);
      assertTrue(vectors.isOn());
    }
    List<Message> messages = new ArrayList<>(genuine);
    messages.set(3, message(LANES));
    MessageList forged = MessageList.ofMessages(messages);
    int caught =
        timesCaught(
            (state, block) -> {
              if (block[0] >>> 24 == 0 && block[15 * LANES] != 65 * 8) {
                System.arraycopy(states.get(0), 0, state, 0, state.length);
              }
            },
            () -> Bundle.parse(bundle).signatures(forged));
    assertTrue(caught > 355 && caught < 700, "caught " + caught);
  }

  private static int timesCaught(BiConsumer<int[], int[]> fault, Callable<?> work)
      throws Exception {
    Logger log = Logger.getLogger("org.splicesig");
    log.setUseParentHandlers(false);
    int caught = 0;
    try {
      for (int i = 0; i < 4000; i++) {
        try (VectorSwitch vectors = VectorSwitch.onWith(fault)) {
          try {
            work.call();
          } catch (RejectedException e) {
            assertFalse(vectors.isOn());
          }
          caught += vectors.isOn() ? 0 : 1;
        }
      }
    } finally {
      log.setUseParentHandlers(true);
    }
    return caught;
  }

  @Test
  void aRealMismatchLeavesVectorsOn() throws Exception {
    try (VectorSwitch vectors = VectorSwitch.on()) {
      byte[] bundle = Bundles.signed(list(SIZE));
      assertEquals("mismatch, messages 0 to 63", verdict(list(SIZE).withContext("x"), bundle));
      assertTrue(vectors.isOn());
    }
  }
}
