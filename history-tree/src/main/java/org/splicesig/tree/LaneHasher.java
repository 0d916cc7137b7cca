package org.splicesig.tree;

import static org.splicesig.tree.Compressor.LANES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Computes SHA-256 of sixteen inputs at a time. Each call checks one of its hashes, chosen at
 * random, with the JDK's digest, and returns false if they disagree. Not thread-safe.
 */
final class LaneHasher {
  /** A pass costs the same however few lanes it uses, so the JDK hashes smaller groups. */
  static final int FEWEST = LANES / 2;

  private static final int BLOCK_BYTES = 64;
  private static final int BLOCK_WORDS = 16;
  private static final int HASH_WORDS = 8;
  private static final int ALL_LANES = (1 << LANES) - 1;

  /** The least padding: a one bit in a byte of its own, and the length. */
  private static final int PADDING = 1 + Long.BYTES;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final SecureRandom SEEDS = new SecureRandom();
  private static final int[] INITIAL = new int[HASH_WORDS * LANES];

  static {
    int[] words = Compressor.rootsOfPrimes(HASH_WORDS, 2);
    Arrays.setAll(INITIAL, i -> words[i / LANES]);
  }

  final Compressor compressor;
  private final TreeHasher jdk;
  final SplittableRandom random = new SplittableRandom(SEEDS.nextLong());
  private final byte[] expected = new byte[HASH_BYTES];
  private final int[] state = new int[HASH_WORDS * LANES];
  private final int[] schedule = new int[64 * LANES];

  /** A node's second block: its 65th byte, then padding that never changes. */
  private final int[] nodeTail = new int[64 * LANES];

  private final byte[][] buffers = new byte[LANES][TreeHasher.LEAF_BUFFER_BYTES];

  // Each lane's input: its number, its length, and the bytes to come (negative in the padding).
  private final int[] number = new int[LANES];
  private final int[] length = new int[LANES];
  private final int[] left = new int[LANES];

  /** A bit for each lane that has an input. */
  private int busy;

  // How many of the call's inputs the lanes have started, and finished.
  private int started;
  private int finished;

  /** Which to check, in the order of finishing. If the JDK takes that one, the lanes' last. */
  private int sample;

  private int sampledInput;

  LaneHasher(Compressor compressor, TreeHasher jdk) {
    this.compressor = compressor;
    this.jdk = jdk;
    Arrays.fill(nodeTail, 15 * LANES, 16 * LANES, (1 + 2 * HASH_BYTES) * Byte.SIZE);
  }

  /**
   * Hashes inputs of any lengths. A lane takes the next input as soon as its own ends, so a long
   * input holds up no other.
   */
  boolean hashEach(TreeHasher.Inputs inputs, int count, byte[] out, int at) {
    byte[][] arrays = buffers.clone(); // Storing a reference in a new array costs the GC less.
    busy = 0;
    started = 0;
    finished = 0;
    sample = random.nextInt(count);
    while (startInputs(inputs, count, arrays) || isWorthFinishing()) {
      storeHashes(compressNextBlocks(arrays), out, at);
    }
    for (; busy != 0; busy &= busy - 1) {
      int lane = Integer.numberOfTrailingZeros(busy);
      jdk.hash(arrays[lane], 0, length[lane], out, at + number[lane] * HASH_BYTES);
    }
    if (finished == 0) {
      return true;
    }
    int bytes = inputs.load(sampledInput, arrays, 0);
    jdk.hash(arrays[0], 0, bytes, expected, 0);
    return Hashes.same(expected, 0, out, at + sampledInput * HASH_BYTES);
  }

  /** Gives each free lane an input, and returns whether more are to come. */
  private boolean startInputs(TreeHasher.Inputs inputs, int count, byte[][] arrays) {
    boolean allFree = busy == 0;
    if (allFree) {
      System.arraycopy(INITIAL, 0, state, 0, INITIAL.length);
    }
    for (int free = ~busy & ALL_LANES; free != 0 && started < count; free &= free - 1) {
      int lane = Integer.numberOfTrailingZeros(free);
      number[lane] = started;
      length[lane] = inputs.load(started++, arrays, lane);
      left[lane] = length[lane];
      busy |= 1 << lane;
      if (!allFree) {
        restart(lane);
      }
    }
    return started < count;
  }

  private void storeHashes(int lanes, byte[] out, int at) {
    busy &= ~lanes;
    for (; lanes != 0; lanes &= lanes - 1) {
      int lane = Integer.numberOfTrailingZeros(lanes);
      store(lane, out, at + number[lane] * HASH_BYTES);
      sampledInput = finished++ <= sample ? number[lane] : sampledInput;
    }
  }

  /** Returns whether the lanes would end the last inputs sooner than the JDK, which starts over. */
  private boolean isWorthFinishing() {
    long jdkBlocks = 0;
    long passes = 0;
    for (int lanes = busy; lanes != 0; lanes &= lanes - 1) {
      int lane = Integer.numberOfTrailingZeros(lanes);
      jdkBlocks += blocks(length[lane]);
      passes = Math.max(passes, blocks(left[lane]));
    }
    return busy != 0 && jdkBlocks >= passes * FEWEST;
  }

  private static long blocks(long bytes) {
    return (bytes + PADDING + BLOCK_BYTES - 1) / BLOCK_BYTES;
  }

  private void restart(int lane) {
    for (int i = 0; i < HASH_WORDS; i++) {
      state[i * LANES + lane] = INITIAL[i * LANES];
    }
  }

  /** Makes one pass, and returns the lanes whose hashes it completed. */
  private int compressNextBlocks(byte[][] arrays) {
    Arrays.fill(schedule, 0, BLOCK_WORDS * LANES, 0);
    int ended = 0;
    for (int lanes = busy; lanes != 0; lanes &= lanes - 1) {
      int lane = Integer.numberOfTrailingZeros(lanes);
      int bytes = left[lane];
      left[lane] = bytes - BLOCK_BYTES;
      if (bytes >= BLOCK_BYTES) {
        loadBlock(lane, arrays[lane], length[lane] - bytes);
      } else if (bytes >= 0) {
        loadEnd(lane, arrays[lane], length[lane] - bytes, bytes);
      }
      if (bytes <= BLOCK_BYTES - PADDING) {
        put(schedule, 14 * LANES + lane, (long) length[lane] * Byte.SIZE);
        ended |= 1 << lane;
      }
    }
    compressor.compress(state, schedule);
    return ended;
  }

  private void loadBlock(int lane, byte[] bytes, int at) {
    int[] words = schedule;
    for (int i = 0; i < BLOCK_WORDS; i += 2) {
      put(words, i * LANES + lane, (long) LONG.get(bytes, at + i * Integer.BYTES));
    }
  }

  /** Loads an input's last 0 to 63 bytes, and the one bit that follows them. */
  private void loadEnd(int lane, byte[] bytes, int at, int count) {
    int[] words = schedule;
    int end = at + count;
    int to = lane;
    for (; count >= Long.BYTES; count -= Long.BYTES, to += 2 * LANES) {
      put(words, to, (long) LONG.get(bytes, end - count));
    }
    long last = 0;
    if (end >= Long.BYTES) {
      last = (long) LONG.get(bytes, end - Long.BYTES); // The shift drops the bytes already loaded.
    } else {
      for (int i = 0; i < end; i++) {
        last = last << Byte.SIZE | Byte.toUnsignedLong(bytes[i]);
      }
    }
    put(words, to, (last << Byte.SIZE | 0x80) << ((Long.BYTES - 1 - count) * Byte.SIZE));
  }

  private static void put(int[] words, int at, long two) {
    words[at] = (int) (two >>> Integer.SIZE);
    words[at + LANES] = (int) two;
  }

  /** Hashes pairs of adjacent hashes, at least {@link #FEWEST} pairs. */
  boolean nodes(byte[] in, int from, int count, byte[] out, int at) {
    int done = 0;
    while (count - done >= FEWEST) {
      int lanes = Math.min(LANES, count - done);
      nodePass(in, from + done * 2 * HASH_BYTES, lanes, out, at + done * HASH_BYTES);
      done += lanes;
    }
    jdk.nodesByJdk(in, from + done * 2 * HASH_BYTES, count - done, out, at + done * HASH_BYTES);
    int sampled = random.nextInt(done);
    jdk.nodesByJdk(in, from + sampled * 2 * HASH_BYTES, 1, expected, 0);
    return Hashes.same(expected, 0, out, at + sampled * HASH_BYTES);
  }

  private void nodePass(byte[] in, int from, int lanes, byte[] out, int at) {
    for (int lane = 0; lane < lanes; lane++) {
      loadNode(lane, in, from + lane * 2 * HASH_BYTES);
    }
    System.arraycopy(INITIAL, 0, state, 0, INITIAL.length);
    compressor.compress(state, schedule);
    compressor.compress(state, nodeTail);
    for (int lane = 0; lane < lanes; lane++) {
      store(lane, out, at + lane * HASH_BYTES);
    }
  }

  /** The prefix shifts the two children by a byte. */
  private void loadNode(int lane, byte[] in, int at) {
    int[] words = schedule;
    put(words, lane, (long) TreeHasher.NODE_PREFIX << 56 | (long) LONG.get(in, at) >>> Byte.SIZE);
    for (int i = 2; i < BLOCK_WORDS; i += 2) {
      put(words, i * LANES + lane, (long) LONG.get(in, at + i * Integer.BYTES - 1));
    }
    nodeTail[lane] = in[at + BLOCK_BYTES - 1] << 24 | 0x800000;
  }

  private void store(int lane, byte[] out, int at) {
    int[] words = state;
    for (int i = 0; i < HASH_WORDS; i++) {
      INT.set(out, at + i * Integer.BYTES, words[i * LANES + lane]);
    }
  }
}
