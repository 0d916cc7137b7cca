package org.splicesig.threshold.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.util.Pack;

/**
 * The hashes H, X, S and HP of docs/threshold-protocol.md: {@link #hash}, {@link #expand}, {@link
 * #scalars} and {@link #point}. {@link Bytes#of} encodes the arguments. Not thread-safe.
 */
final class Oracle {
  static final int HASH_BYTES = 32;

  private static final byte[] TAG_PREFIX = "dkls23/v1/".getBytes(US_ASCII);

  private final ThresholdCurve curve;
  private final MessageDigest sha256 = newDigest();

  // Buffers that every call reuses, since a signature takes tens of thousands of hashes.
  private final byte[] lengthBytes = new byte[Integer.BYTES];
  private final byte[] keyAndCounter = new byte[HASH_BYTES + Integer.BYTES];
  private final byte[] block = new byte[HASH_BYTES];

  Oracle(ThresholdCurve curve) {
    this.curve = curve;
  }

  static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java has SHA-256", e);
    }
  }

  byte[] hash(String tag, Object... arguments) {
    begin(tag, arguments);
    return sha256.digest();
  }

  byte[] expand(int length, String tag, Object... arguments) {
    begin(tag, arguments);
    finishInto(keyAndCounter);
    byte[] stream = new byte[length];
    for (int at = 0; at < length; at += HASH_BYTES) {
      Pack.intToBigEndian(at / HASH_BYTES, keyAndCounter, HASH_BYTES);
      sha256.update(keyAndCounter);
      finishInto(block);
      System.arraycopy(block, 0, stream, at, Math.min(HASH_BYTES, length - at));
    }
    Bytes.wipe(keyAndCounter, block);
    return stream;
  }

  Scalar[] scalars(int count, String tag, Object... arguments) {
    byte[] stream = expand(count * Zq.WIDE_BYTES, tag, arguments);
    Scalar[] scalars = new Scalar[count];
    for (int k = 0; k < count; k++) {
      scalars[k] = curve.zq.reduceWide(stream, k * Zq.WIDE_BYTES);
    }
    Bytes.wipe(stream);
    return scalars;
  }

  /** Hashes to a point of unknown logarithm. If Alice knew it, she would learn both OT keys. */
  ECPoint point(byte[] context, int instance, int slot, byte[] other) {
    for (int counter = 0; ; counter++) {
      byte[] trial =
          expand(ThresholdCurve.POINT_BYTES, "ot/point", context, instance, slot, other, counter);
      trial[0] = (byte) (2 + (trial[0] & 1));
      ECPoint point = curve.decode(trial);
      if (point != null) {
        return point;
      }
    }
  }

  /** Starts H: the tag and then the arguments, each after its length. */
  private void begin(String tag, Object[] arguments) {
    sha256.reset(); // The last call may have thrown halfway, on an argument with no encoding.
    updateLength(TAG_PREFIX.length + tag.length());
    sha256.update(TAG_PREFIX);
    sha256.update(tag.getBytes(US_ASCII));
    for (Object argument : arguments) {
      byte[] bytes = Bytes.of(argument);
      updateLength(bytes.length);
      sha256.update(bytes);
    }
  }

  private void updateLength(int length) {
    Pack.intToBigEndian(length, lengthBytes, 0);
    sha256.update(lengthBytes);
  }

  private void finishInto(byte[] out) {
    try {
      sha256.digest(out, 0, HASH_BYTES);
    } catch (DigestException e) {
      throw new AssertionError("a digest did not fit its 32 bytes", e);
    }
  }
}
