package org.splicesig.internal.keyfile;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.splicesig.internal.crypto.DsaKeys;
import org.splicesig.internal.crypto.EcdsaKeys;
import org.splicesig.internal.crypto.Ed25519Keys;
import org.splicesig.internal.crypto.KeyErrors;
import org.splicesig.internal.crypto.PrivateHalf;
import org.splicesig.internal.crypto.PublicHalf;
import org.splicesig.internal.crypto.RsaKeys;
import org.splicesig.internal.crypto.SealCurve;
import org.splicesig.keys.KeyFormatException;

/** Decodes SSH public-key blobs and OpenSSH's private-key container ({@code PROTOCOL.key}). */
final class OpenSsh {
  private static final byte[] MAGIC = "openssh-key-v1\0".getBytes(US_ASCII);

  private final ByteBuffer in;

  private OpenSsh(byte[] bytes) {
    in = ByteBuffer.wrap(bytes);
  }

  static PublicHalf publicKey(byte[] blob) throws KeyFormatException {
    OpenSsh reader = new OpenSsh(blob);
    PublicHalf key = reader.publicFields();
    require(!reader.in.hasRemaining());
    return key;
  }

  static PrivateHalf privateKey(byte[] container) throws KeyFormatException {
    OpenSsh outer = new OpenSsh(container);
    require(Arrays.equals(outer.take(MAGIC.length), MAGIC));
    if (!outer.text().equals("none")) {
      throw new KeyFormatException(
          "found an encrypted OpenSSH private key (to verify, use its .pub file)\n"
              + "Decrypt a copy: cp -p FILE new.key && ssh-keygen -p -N '' -f new.key");
    }
    require(outer.text().equals("none") && outer.bytes().length == 0); // No KDF or its options.
    if (outer.in.getInt() > 1) {
      throw KeyCollector.severalKeys();
    }
    PublicHalf claimed = publicKey(outer.bytes());
    OpenSsh inner = new OpenSsh(outer.bytes());
    int check = inner.in.getInt();
    require(inner.in.getInt() == check);
    return inner.privateFields().matching(claimed);
  }

  private PublicHalf publicFields() throws KeyFormatException {
    String type = text();
    return switch (type) {
      case "ssh-ed25519" -> Ed25519Keys.publicHalf(bytes());
      case "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384" ->
          EcdsaKeys.publicHalf(curve(type), bytes());
      case "ssh-rsa" -> {
        BigInteger e = number();
        yield RsaKeys.publicHalf(number(), e);
      }
      case "ssh-dss" -> DsaKeys.in(number(), number(), number()).publicHalf(number());
      default -> throw unsupported(type);
    };
  }

  private PrivateHalf privateFields() throws KeyFormatException {
    String type = text();
    return switch (type) {
      case "ssh-ed25519" -> {
        byte[] point = bytes();
        byte[] seedAndPoint = bytes();
        require(Arrays.equals(seedAndPoint, 32, seedAndPoint.length, point, 0, point.length));
        yield Ed25519Keys.privateHalf(Arrays.copyOf(seedAndPoint, 32))
            .matching(Ed25519Keys.publicHalf(point));
      }
      case "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384" -> {
        SealCurve curve = curve(type);
        PublicHalf claimed = EcdsaKeys.publicHalf(curve, bytes());
        yield EcdsaKeys.privateHalf(curve, number()).matching(claimed);
      }
      case "ssh-rsa" -> {
        BigInteger n = number();
        BigInteger e = number();
        BigInteger d = number();
        bytes(); // The CRT coefficient, which is worked out afresh.
        yield RsaKeys.privateHalf(n, e, d, number(), number());
      }
      case "ssh-dss" -> {
        DsaKeys group = DsaKeys.in(number(), number(), number());
        PublicHalf claimed = group.publicHalf(number());
        yield group.privateHalf(number()).matching(claimed);
      }
      default -> throw unsupported(type);
    };
  }

  private static KeyFormatException unsupported(String type) {
    if (type.endsWith("-cert-v01@openssh.com")) {
      return new KeyFormatException(
          "found an OpenSSH certificate\n"
              + "Use the key that it certifies: NAME.pub, or ssh-keygen -y -f NAME > NAME.pub");
    }
    if (type.startsWith("sk-")) {
      return KeyErrors.unsupported("an OpenSSH key that lives on a FIDO security key");
    }
    return KeyErrors.unsupported(
        type.equals("ecdsa-sha2-nistp521") ? "an EC key on P-521" : "an SSH key of another type");
  }

  private SealCurve curve(String type) {
    require(type.equals("ecdsa-sha2-" + text()));
    return type.endsWith("256") ? SealCurve.P256 : SealCurve.P384;
  }

  private BigInteger number() {
    return new BigInteger(1, bytes());
  }

  private String text() {
    return new String(bytes(), US_ASCII);
  }

  private byte[] bytes() {
    return take(in.getInt());
  }

  private byte[] take(int count) {
    require(count >= 0 && count <= in.remaining());
    byte[] bytes = new byte[count];
    in.get(bytes);
    return bytes;
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("malformed SSH key");
    }
  }
}
