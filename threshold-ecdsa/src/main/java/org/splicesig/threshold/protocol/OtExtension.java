package org.splicesig.threshold.protocol;

import static org.splicesig.threshold.protocol.BaseOt.COUNT;
import static org.splicesig.threshold.protocol.Oracle.HASH_BYTES;

import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import org.bouncycastle.crypto.modes.gcm.GCMUtil;
import org.bouncycastle.util.Pack;

/**
 * Extends a link's 128 base OTs to XI fresh OTs for one signature. This is the simplest setting of
 * Roy's SoftSpokenOT (ePrint 2022/192), which is Figure 10 of KOS (ePrint 2015/546) as revised in
 * 2022, made non-interactive by hashing. The symbols are those of "Multiplication" in
 * docs/threshold-protocol.md.
 *
 * <p>Bob sends his message in signing's round 1, and Alice runs check E on it before round 2. The
 * check has one equation for each column, since the check in the 2015 KOS paper has a flawed proof.
 */
final class OtExtension {
  /** The number of scalars in each OT's pad: one for each of Alice's two inputs and her mask. */
  static final int PAD = 3;

  private static final int BLOCK = 16;

  private OtExtension() {}

  /** Returns W, a column's bytes: a bit for each OT, and a block that masks them in check E. */
  static int width(int xi) {
    return xi / 8 + BLOCK;
  }

  /** Bob's message. The 128 values of U, and of tf, are concatenated. */
  static final class Message {
    final byte[] salt; // nB
    final byte[] u; // U[l] = t[l] ^ prg(K[l][1]) ^ x
    final byte[] xFolded; // xf = fold(x)
    final byte[] tFolded; // tf[l] = fold(t[l])

    Message(byte[] salt, byte[] u, byte[] xFolded, byte[] tFolded) {
      this.salt = salt;
      this.u = u;
      this.xFolded = xFolded;
      this.tFolded = tFolded;
    }

    static Message read(FrameBodyReader in, int xi) throws ProtocolAbortException {
      return new Message(
          in.hash(), in.bytes(COUNT * width(xi)), in.bytes(BLOCK), in.bytes(COUNT * BLOCK));
    }

    byte[] bytes() {
      return Bytes.join(salt, u, xFolded, tFolded);
    }

    byte[] transcript(Oracle oracle, byte[] context, byte[] aliceSalt) {
      return oracle.hash("ext/done", context, u, xFolded, tFolded, aliceSalt);
    }
  }

  static final class Bob {
    private final Oracle oracle;
    private final int xi;
    private final byte[][] t = new byte[COUNT][]; // t[l] = prg(K[l][0])

    /** A random column, whose first XI bits are Bob's choices beta_j. */
    final byte[] x;

    final byte[] context; // ctx
    final Message message;

    Bob(Oracle oracle, int xi, byte[] sid, BaseOt.Both link, SecureRandom random) {
      this.oracle = oracle;
      this.xi = xi;
      int width = width(xi);
      byte[] salt = Bytes.random(HASH_BYTES, random);
      x = Bytes.random(width, random);
      context = oracle.hash("ext/ctx", sid, link.linkId, salt);
      byte[][] columns = stretch(oracle, link.keys, context, width);
      byte[][] u = new byte[COUNT][];
      for (int l = 0; l < COUNT; l++) {
        t[l] = columns[2 * l];
        u[l] = columns[2 * l + 1];
        Bytes.xorIf(1, t[l], 0, u[l]);
        Bytes.xorIf(1, x, 0, u[l]);
      }
      message = prove(salt, Bytes.of(u));
    }

    Message prove(byte[] salt, byte[] u) {
      byte[] challenge = oracle.expand(xi / 8, "ext/chal", context, u); // h
      byte[][] folded = new byte[COUNT][];
      Arrays.setAll(folded, l -> fold(t[l], challenge));
      return new Message(salt, u, fold(x, challenge), Bytes.of(folded));
    }

    /** Returns PB, the pad that Bob chose in each OT. */
    Scalar[][] pads(byte[] transcript) {
      return OtExtension.pads(oracle, transcript, t, xi, new byte[BLOCK]);
    }

    void erase() {
      Bytes.wipe(t);
      Bytes.wipe(x);
    }
  }

  static final class Alice {
    private final Oracle oracle;
    private final int xi;
    private final byte[] delta;
    private final byte[][] q; // Q[l] = prg(KA[l]) ^ Delta_l·U[l]

    final byte[] context;
    final Message message;

    Alice(Oracle oracle, int xi, byte[] sid, BaseOt.Chosen link, Message message) {
      this.oracle = oracle;
      this.xi = xi;
      this.message = message;
      delta = link.delta;
      int width = width(xi);
      context = oracle.hash("ext/ctx", sid, link.linkId, message.salt);
      q = stretch(oracle, link.keys, context, width);
      for (int l = 0; l < COUNT; l++) {
        Bytes.xorIf(Bytes.bit(delta, l), message.u, l * width, q[l]);
      }
    }

    /** Check E. It compares all 128 equations at once, so as not to reveal which one failed. */
    boolean isConsistent() {
      byte[] challenge = oracle.expand(xi / 8, "ext/chal", context, message.u);
      byte[][] expected = new byte[COUNT][];
      for (int l = 0; l < COUNT; l++) {
        expected[l] = fold(q[l], challenge);
        Bytes.xorIf(Bytes.bit(delta, l), message.xFolded, 0, expected[l]);
      }
      return MessageDigest.isEqual(Bytes.of(expected), message.tFolded);
    }

    /** Returns P0 or P1: each OT's pad for a choice of 0 or 1. */
    Scalar[][] pads(byte[] transcript, int choice) {
      return OtExtension.pads(oracle, transcript, q, xi, choice == 0 ? new byte[BLOCK] : delta);
    }

    void erase() {
      Bytes.wipe(q);
    }
  }

  /** Returns prg(key) for each base-OT key: Alice's 128, or Bob's 256. */
  private static byte[][] stretch(Oracle oracle, byte[][] keys, byte[] context, int width) {
    int keysPerOt = keys.length / COUNT;
    byte[][] columns = new byte[keys.length][];
    Arrays.setAll(columns, i -> oracle.expand(width, "ext/prg", keys[i], context, i / keysPerOt));
    return columns;
  }

  /** Returns the last block plus the sum of block i times challenge block i, in GCM's field. */
  private static byte[] fold(byte[] column, byte[] challenge) {
    long[] sum = new long[2];
    long[] product = new long[2];
    long[] factor = new long[2];
    readBlock(column, challenge.length, sum);
    for (int at = 0; at < challenge.length; at += BLOCK) {
      readBlock(column, at, product);
      readBlock(challenge, at, factor);
      GCMUtil.multiply(product, factor);
      GCMUtil.xor(sum, product);
    }
    return GCMUtil.asBytes(sum);
  }

  private static void readBlock(byte[] in, int at, long[] block) {
    block[0] = Scalar.word(in, at);
    block[1] = Scalar.word(in, at + 8);
  }

  /** Returns pad(row j ^ offset) for each of the columns' first XI rows. */
  private static Scalar[][] pads(
      Oracle oracle, byte[] transcript, byte[][] columns, int xi, byte[] offset) {
    Scalar[][] pads = new Scalar[xi][];
    long[][] halves = new long[2][64];
    byte[] row = new byte[BLOCK];
    for (int first = 0; first < xi; first += 64) {
      // Transposing 64 bits of each of 64 columns gives one half of each of 64 rows.
      for (int l = 0; l < COUNT; l++) {
        halves[l / 64][l % 64] = Pack.littleEndianToLong(columns[l], first / 8);
      }
      transpose(halves[0]);
      transpose(halves[1]);
      for (int j = 0; j < 64; j++) {
        Pack.longToLittleEndian(halves[0][j], row, 0);
        Pack.longToLittleEndian(halves[1][j], row, 8);
        Bytes.xorIf(1, offset, 0, row);
        pads[first + j] = oracle.scalars(PAD, "ext/pad", transcript, first + j, row);
      }
    }
    Arrays.fill(halves[0], 0);
    Arrays.fill(halves[1], 0);
    Bytes.wipe(row);
    return pads;
  }

  /** Swaps bit j of word l with bit l of word j, in blocks of 32 bits, then 16, and so on. */
  private static void transpose(long[] words) {
    long mask = 0xffffffffL;
    for (int size = 32; size > 0; size /= 2, mask ^= mask << size) {
      for (int l = 0; l < 64; l = (l + size + 1) & ~size) {
        long swapped = ((words[l] >>> size) ^ words[l + size]) & mask;
        words[l] ^= swapped << size;
        words[l + size] ^= swapped;
      }
    }
  }
}
