package org.splicesig.threshold.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.util.Pack;

/**
 * The hashes H, X, S and HP of docs/threshold-protocol.md: {@link #hash}, {@link #expand}, {@link
 * #scalars} and {@link #point}. {@link Bytes#of} encodes the arguments. Not thread-safe.
 */
final class Oracle {
  static final int HASH_BYTES = 32;

  /** The length of what X hashes for each block of output: H's result, then a counter. */
  private static final int COUNTED_BYTES = HASH_BYTES + Integer.BYTES;

  private final ThresholdCurve curve;
  private final MessageDigest sha256 = newDigest();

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

  /** Returns the bytes that H hashes. */
  static byte[] input(String tag, Object... arguments) {
    Object[] parts = new Object[2 * arguments.length + 2];
    for (int i = 0; i <= arguments.length; i++) {
      byte[] part = i == 0 ? ("dkls23/v1/" + tag).getBytes(US_ASCII) : Bytes.of(arguments[i - 1]);
      parts[2 * i] = part.length;
      parts[2 * i + 1] = part;
    }
    return Bytes.join(parts);
  }

  byte[] hash(String tag, Object... arguments) {
    byte[] input = input(tag, arguments);
    byte[] hash = sha256.digest(input);
    Bytes.wipe(input);
    return hash;
  }

  byte[] expand(int length, String tag, Object... arguments) {
    return expandEach(length, 1, input(tag, arguments))[0];
  }

  Scalar[] scalars(int count, String tag, Object... arguments) {
    return scalarsEach(count, 1, input(tag, arguments))[0];
  }

  /**
   * Expands each of {@code inputCount} equal-length inputs to {@code length} bytes, then wipes
   * them.
   */
  byte[][] expandEach(int length, int inputCount, byte[] inputs) {
    byte[] streams = streams(length, inputCount, inputs);
    int stride = streams.length / inputCount;
    byte[][] each = new byte[inputCount][];
    Arrays.setAll(each, i -> Arrays.copyOfRange(streams, i * stride, i * stride + length));
    Bytes.wipe(streams);
    return each;
  }

  /** As {@link #expandEach}, but expands each input to {@code count} scalars. */
  Scalar[][] scalarsEach(int count, int inputCount, byte[] inputs) {
    byte[] streams = streams(count * Zq.WIDE_BYTES, inputCount, inputs);
    int stride = streams.length / inputCount;
    Scalar[][] each = new Scalar[inputCount][count];
    for (int i = 0; i < inputCount; i++) {
      for (int k = 0; k < count; k++) {
        each[i][k] = curve.zq.reduceWide(streams, i * stride + k * Zq.WIDE_BYTES);
      }
    }
    Bytes.wipe(streams);
    return each;
  }

  /** Returns each input's stream, rounded up to whole hashes. */
  private static byte[] streams(int length, int inputCount, byte[] inputs) {
    byte[] keys = BulkHasher.SHARED.hashEach(inputs, inputs.length / inputCount);
    int counters = (length + HASH_BYTES - 1) / HASH_BYTES;
    byte[] counted = new byte[inputCount * counters * COUNTED_BYTES];
    for (int i = 0, at = 0; i < inputCount; i++) {
      for (int counter = 0; counter < counters; counter++, at += COUNTED_BYTES) {
        System.arraycopy(keys, i * HASH_BYTES, counted, at, HASH_BYTES);
        Pack.intToBigEndian(counter, counted, at + HASH_BYTES);
      }
    }
    byte[] streams = BulkHasher.SHARED.hashEach(counted, COUNTED_BYTES);
    Bytes.wipe(inputs, keys, counted);
    return streams;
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
}
