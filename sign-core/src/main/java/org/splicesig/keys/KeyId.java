package org.splicesig.keys;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Names a public key inside signatures: the first 16 bytes of the SHA-256 of its {@linkplain
 * VerifyingKey#encoded encoding}. An id selects a key and never makes one trusted. Immutable.
 */
public final class KeyId implements Comparable<KeyId> {
  /** The length of an id in bytes. */
  public static final int BYTES = 16;

  private final long high;
  private final long low;

  private KeyId(ByteBuffer bytes) {
    high = bytes.getLong();
    low = bytes.getLong();
  }

  /**
   * Returns the id with these bytes.
   *
   * @throws IllegalArgumentException unless there are 16
   */
  public static KeyId of(byte[] bytes) {
    if (bytes.length != BYTES) {
      throw new IllegalArgumentException("a key id has 16 bytes, not " + bytes.length);
    }
    return new KeyId(ByteBuffer.wrap(bytes));
  }

  /**
   * Reads an id as {@link #toString} writes it.
   *
   * @throws IllegalArgumentException unless the text is 32 hexadecimal digits
   */
  public static KeyId parse(String hex) {
    if (hex.length() != 2 * BYTES || !hex.chars().allMatch(HexFormat::isHexDigit)) {
      throw new IllegalArgumentException("a key id is 32 hexadecimal digits");
    }
    return of(HexFormat.of().parseHex(hex));
  }

  /** Returns the 16 bytes. */
  public byte[] bytes() {
    return ByteBuffer.allocate(BYTES).putLong(high).putLong(low).array();
  }

  @Override
  public int compareTo(KeyId other) {
    int order = Long.compareUnsigned(high, other.high);
    return order != 0 ? order : Long.compareUnsigned(low, other.low);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeyId id && high == id.high && low == id.low;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(high ^ low);
  }

  /** Returns 32 lower-case hexadecimal digits. */
  @Override
  public String toString() {
    return HexFormat.of().formatHex(bytes());
  }
}
