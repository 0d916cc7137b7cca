package org.splicesig.threshold.protocol;

import java.security.SecureRandom;
import java.util.Arrays;
import org.bouncycastle.math.ec.ECPoint;

/**
 * The 128 base oblivious transfers (OTs) of one link, which is an ordered pair of parties. This is
 * Masny and Rindal's endemic OT (ePrint 2019/706), batched as by McQuoid, Rosulek and Roy (ePrint
 * 2021/682), with the symbols of "Base OT" in docs/threshold-protocol.md.
 *
 * <p>In key generation's round 1, Bob sends Y and Alice sends T. Each then derives its keys in
 * {@code finish}. Alice chooses and Bob holds both keys, the reverse of their roles in the
 * extension.
 */
final class BaseOt {
  static final int COUNT = 128;
  static final int DELTA_BYTES = COUNT / 8;

  private BaseOt() {}

  /** Alice's result: her choice bits Delta, and KA[l] = K[l][Delta_l] for each OT l. */
  static final class Chosen {
    final byte[] linkId;
    final byte[] delta;
    final byte[][] keys;

    Chosen(byte[] linkId, byte[] delta, byte[][] keys) {
      this.linkId = linkId;
      this.delta = delta;
      this.keys = keys;
    }
  }

  /** Bob's result: both keys of each OT l, with K[l][c] at 2l + c. */
  static final class Both {
    final byte[] linkId;
    final byte[][] keys;

    Both(byte[] linkId, byte[][] keys) {
      this.linkId = linkId;
      this.keys = keys;
    }
  }

  static final class Alice {
    private final ThresholdCurve curve;
    private final Oracle oracle;
    private final byte[] context; // o
    private final byte[] delta;
    private final Scalar[] z = new Scalar[COUNT]; // z_l, her secret for OT l

    /** T[l][c] is at 2l + c. */
    final byte[][] message = new byte[2 * COUNT][];

    Alice(ThresholdCurve curve, byte[] context, SecureRandom random) {
      this.curve = curve;
      this.context = context;
      oracle = new Oracle(curve);
      delta = Bytes.random(DELTA_BYTES, random);
      for (int l = 0; l < COUNT; l++) {
        int c = Bytes.bit(delta, l);
        z[l] = curve.zq.draw(random);
        // T[l][1-c] must be a random point: random bytes would reveal c.
        byte[] other = ThresholdCurve.encode(curve.timesG(curve.zq.draw(random)));
        byte[] chosen =
            ThresholdCurve.encode(curve.timesG(z[l]).subtract(oracle.point(context, l, c, other)));
        // Hash the other slot too, so that the running time does not depend on c.
        oracle.point(context, l, 1 - c, chosen);
        byte[] difference = chosen.clone(); // Swaps the two if c is 1, with no branch.
        Bytes.xorIf(1, other, 0, difference);
        Bytes.xorIf(c, difference, 0, chosen);
        Bytes.xorIf(c, difference, 0, other);
        message[2 * l] = chosen;
        message[2 * l + 1] = other;
      }
    }

    Chosen finish(ECPoint y) {
      byte[] linkId = oracle.hash("ot/id", context, y, message);
      byte[][] keys = new byte[COUNT][];
      Arrays.setAll(
          keys, l -> oracle.hash("ot/key", linkId, l, Bytes.bit(delta, l), curve.times(z[l], y)));
      return new Chosen(linkId, delta.clone(), keys);
    }

    void erase() {
      Bytes.wipe(delta);
      Arrays.fill(z, Scalar.ZERO);
    }
  }

  static final class Bob {
    private final ThresholdCurve curve;
    private final byte[] context;
    private final Scalar y;
    final ECPoint message; // Y = y·G

    Bob(ThresholdCurve curve, byte[] context, SecureRandom random) {
      this.curve = curve;
      this.context = context;
      y = curve.zq.draw(random);
      message = curve.timesG(y);
    }

    Both finish(ECPoint[] t, int alice) throws ProtocolAbortException {
      Oracle oracle = new Oracle(curve);
      byte[] linkId = oracle.hash("ot/id", context, message, t);
      byte[][] keys = new byte[2 * COUNT][];
      for (int i = 0; i < keys.length; i++) {
        int l = i / 2;
        int c = i % 2;
        ECPoint m = t[i].add(oracle.point(context, l, c, ThresholdCurve.encode(t[i ^ 1])));
        Check.BASE_OT.require(!m.isInfinity(), alice);
        // One y serves the whole batch, so l and c must be in the hash.
        keys[i] = oracle.hash("ot/key", linkId, l, c, curve.times(y, m));
      }
      return new Both(linkId, keys);
    }
  }
}
