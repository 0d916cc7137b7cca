package org.splicesig.tree;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.tree.MerkleTree.LeafData;

/** Holds vector hashing to the JDK's, on any CPU: without wide registers, the JDK emulates them. */
class LaneHasherTest {
  private final WatchedCompressor vectors = new WatchedCompressor();
  private final TreeHasher hasher = new TreeHasher();
  private final Random random = new Random(1);
  private final MessageDigest sha256 = MessageDigest.getInstance("SHA-256");

  LaneHasherTest() throws NoSuchAlgorithmException {
    VectorSelector.use(vectors);
  }

  @AfterEach
  void turnVectorsOff() {
    VectorSelector.use(null);
  }

  @Test
  void everyLengthAtEveryAlignment() {
    for (int length = 0; length <= 330; length++) {
      int same = length;
      int before = vectors.passes;
      checkBodies(inputs(LaneHasher.FEWEST, i -> same), length % 64);
      assertTrue(vectors.passes > before, "the lanes hashed length " + length);
      if (length <= LeafData.MAX_BYTES) {
        checkLeaves(inputs(Compressor.LANES, i -> same), length % 61);
      }
    }
  }

  @Test
  void everyCount() {
    for (int count = 0; count <= 70; count++) {
      int before = vectors.passes;
      checkBodies(inputs(count, i -> 100), count);
      assertEquals(count >= LaneHasher.FEWEST, vectors.passes > before);
      checkLeaves(inputs(count, i -> random.nextInt(80)), count);
    }
  }

  @Test
  void mixedLengths() {
    checkBodies(inputs(400, i -> i), 0);
    checkLeaves(inputs(LeafData.MAX_BYTES + 1, i -> LeafData.MAX_BYTES - i), 0);
    for (int round = 0; round < 40; round++) {
      int longest = 1 << random.nextInt(11);
      checkBodies(inputs(random.nextInt(60), i -> random.nextInt(longest)), round);
      // The lengths at which the padding moves to another block.
      checkLeaves(inputs(40, i -> 64 * random.nextInt(4) + 53 + random.nextInt(13)), round);
    }
  }

  @Test
  void aLongInputAnywhereHoldsUpNoOther() {
    for (int place = 0; place < 48; place++) {
      int outlier = place;
      int before = vectors.passes;
      checkBodies(inputs(48, i -> i == outlier ? 20_000 : 100), place);
      assertTrue(vectors.passes - before <= 8, "the JDK takes over what one lane would run alone");
    }
    // Here the lanes finish it, and its length in bits needs more than two bytes.
    checkBodies(inputs(1500, i -> i == 3 ? 8_200 : 100), 0);
  }

  @Test
  void nodesOfEveryCountAndAlignment() {
    for (int count = 0; count <= 70; count++) {
      int pairs = count;
      int from = count * 7 % 64;
      byte[] in = bytes(from + count * 64);
      byte[][] children = new byte[count][];
      Arrays.setAll(children, i -> Arrays.copyOfRange(in, from + i * 64, from + i * 64 + 64));
      int before = vectors.passes;
      check(new byte[] {1}, children, pairs, out -> hasher.nodes(in, from, pairs, out, pairs));
      assertEquals(count >= LaneHasher.FEWEST, vectors.passes > before);
    }
  }

  @Test
  void treesOfEveryWidth() {
    TreeHasher jdk = TreeHasher.withoutVectors();
    for (int size = 1; size <= 130; size++) {
      byte[][] leaves = inputs(size, i -> 48);
      int before = vectors.passes;
      MerkleTree expected =
          MerkleTree.build(
              size, (i, out, at) -> System.arraycopy(jdk.leaf(leaves[i]), 0, out, at, 32), jdk);
      assertEquals(before, vectors.passes);
      MerkleTree actual = MerkleTree.ofData(size, data(leaves), hasher);
      assertArrayEquals(expected.root(), actual.root());
      for (int i = 0; i < size; i++) {
        assertArrayEquals(expected.inclusionProof(i), actual.inclusionProof(i));
      }
      assertSame(vectors, VectorSelector.compressorFor(0));
    }
  }

  @Test
  void aRefusedCallLeavesTheHasherUsable() {
    for (int count : new int[] {1, 40}) {
      for (int length : new int[] {-1, LeafData.MAX_BYTES + 1}) {
        LeafData data = (i, out, at) -> at + (i == count - 1 ? length : 100 + i);
        assertThrows(IllegalArgumentException.class, () -> MerkleTree.ofData(count, data, hasher));
        checkLeaves(inputs(count, i -> 100), 0);
      }
      byte[][] bodies = inputs(count, i -> 1);
      assertThrows(
          IndexOutOfBoundsException.class, () -> hasher.hashAll(bodies, new byte[count * 32], 1));
    }
  }

  /** A JVM picks its kernel once, so the narrower one needs a process of its own. */
  @Test
  void theKernelOfEightLanes(@TempDir Path folder) throws Exception {
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:MaxVectorSize=32",
                "-Xbatch", // Waits for the compiler, so that later rounds run its code.
                "--add-modules=jdk.incubator.vector",
                "-cp",
                System.getProperty("java.class.path"),
                LaneHasherTest.class.getName())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    try {
      assertTrue(process.waitFor(2, TimeUnit.MINUTES));
      assertEquals(0, process.exitValue(), Files.readString(log));
    } finally {
      process.destroyForcibly();
    }
  }

  public static void main(String[] args) throws Exception {
    Object species =
        Class.forName("jdk.incubator.vector.IntVector").getField("SPECIES_PREFERRED").get(null);
    Object lanes =
        Class.forName("jdk.incubator.vector.VectorSpecies").getMethod("length").invoke(species);
    assertTrue((Integer) lanes <= 8, lanes + " lanes");
    LaneHasherTest test = new LaneHasherTest();
    for (int round = 0; round < 2; round++) {
      test.everyLengthAtEveryAlignment();
      test.mixedLengths();
      test.nodesOfEveryCountAndAlignment();
    }
  }

  private void checkBodies(byte[][] bodies, int at) {
    check(new byte[0], bodies, at, out -> hasher.hashAll(bodies, out, at));
  }

  private void checkLeaves(byte[][] leaves, int at) {
    check(new byte[] {0}, leaves, at, out -> hasher.leaves(data(leaves), leaves.length, out, at));
  }

  /** Checks that a call writes the inputs' hashes at an offset, and nothing around them. */
  private void check(byte[] prefix, byte[][] inputs, int at, Consumer<byte[]> call) {
    byte[] actual = bytes(at + inputs.length * 32 + inputs.length % 2 * 40);
    byte[] expected = actual.clone();
    for (int i = 0; i < inputs.length; i++) {
      sha256.update(prefix);
      System.arraycopy(sha256.digest(inputs[i]), 0, expected, at + i * 32, 32);
    }
    call.accept(actual);
    assertArrayEquals(expected, actual);
    assertSame(vectors, VectorSelector.compressorFor(0), "the guard has hidden a wrong hash");
  }

  private static LeafData data(byte[][] leaves) {
    return (i, out, at) -> {
      System.arraycopy(leaves[i], 0, out, at, leaves[i].length);
      return at + leaves[i].length;
    };
  }

  private byte[][] inputs(int count, IntUnaryOperator lengths) {
    byte[][] inputs = new byte[count][];
    Arrays.setAll(inputs, i -> bytes(lengths.applyAsInt(i)));
    return inputs;
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
