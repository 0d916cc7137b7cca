package org.splicesig.cosign.net;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.splicesig.keys.KeyId;

/**
 * Authenticates Handel messages between two witnesses, with an HMAC key that they derive from their
 * roster keys by Diffie-Hellman. TLS is not enough: a token or certificate names a client, and
 * nothing ties that client to a member of the roster. Thread-safe.
 */
public final class PairKeys {
  public static final int TAG_BYTES = 16;

  private static final String HMAC = "HmacSHA256";
  private static final byte[] PURPOSE = "splicesig/handel/v1\0".getBytes(US_ASCII);

  private final KeyId group;
  private final int self;
  private final IntFunction<byte[]> sharedSecret;
  private final Map<Integer, byte[]> keys = new ConcurrentHashMap<>();

  public PairKeys(KeyId group, int self, IntFunction<byte[]> sharedSecret) {
    this.group = group;
    this.self = self;
    this.sharedSecret = sharedSecret;
  }

  public ByteString tag(int recipient, ByteString note) {
    return ByteString.copyFrom(tag(recipient, self, recipient, note));
  }

  /** The sender must be a member of the roster. */
  boolean isFrom(int sender, ByteString note, ByteString tag) {
    return MessageDigest.isEqual(tag(sender, sender, self, note), tag.toByteArray());
  }

  private byte[] tag(int peer, int from, int to, ByteString note) {
    byte[] key =
        keys.computeIfAbsent(peer, p -> hmac(PURPOSE, group.bytes(), sharedSecret.apply(p)));
    byte[] ends = ByteBuffer.allocate(8).putInt(from).putInt(to).array();
    return Arrays.copyOf(hmac(key, ends, note.toByteArray()), TAG_BYTES);
  }

  private static byte[] hmac(byte[] key, byte[] first, byte[] second) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(key, HMAC));
      mac.update(first);
      return mac.doFinal(second);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this Java has no " + HMAC, e);
    }
  }
}
