package org.splicesig.threshold.protocol;

import java.util.Arrays;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.util.Pack;

/** Parses a peer's message. Any wrong length or invalid value aborts with the given check. */
final class FrameBodyReader {
  private final ThresholdCurve curve;
  private final byte[] in;
  private final Check check;
  private final int peer;
  private int at;

  FrameBodyReader(ThresholdCurve curve, byte[] in, Check check, int peer) {
    this.curve = curve;
    this.in = in;
    this.check = check;
    this.peer = peer;
  }

  private int take(int length) throws ProtocolAbortException {
    require(length <= in.length - at);
    at += length;
    return at - length;
  }

  byte[] bytes(int length) throws ProtocolAbortException {
    return Arrays.copyOfRange(in, take(length), at);
  }

  byte[] hash() throws ProtocolAbortException {
    return bytes(Oracle.HASH_BYTES);
  }

  int integer() throws ProtocolAbortException {
    return Pack.bigEndianToInt(in, take(4));
  }

  Scalar scalar() throws ProtocolAbortException {
    Scalar scalar = Scalar.read(in, take(Scalar.BYTES));
    require(curve.zq.holds(scalar));
    return scalar;
  }

  Scalar[] scalars(int count) throws ProtocolAbortException {
    Scalar[] scalars = new Scalar[count];
    for (int i = 0; i < count; i++) {
      scalars[i] = scalar();
    }
    return scalars;
  }

  ECPoint point() throws ProtocolAbortException {
    ECPoint point = curve.decode(bytes(ThresholdCurve.POINT_BYTES));
    if (point == null) {
      throw new ProtocolAbortException(check, peer);
    }
    return point;
  }

  ECPoint[] points(int count) throws ProtocolAbortException {
    ECPoint[] points = new ECPoint[count];
    for (int i = 0; i < count; i++) {
      points[i] = point();
    }
    return points;
  }

  /** Returns a reader of the remaining bytes, which aborts with the check {@code other}. */
  FrameBodyReader rest(Check other) throws ProtocolAbortException {
    return new FrameBodyReader(curve, bytes(in.length - at), other, peer);
  }

  void end() throws ProtocolAbortException {
    require(at == in.length);
  }

  private void require(boolean holds) throws ProtocolAbortException {
    check.require(holds, peer);
  }
}
