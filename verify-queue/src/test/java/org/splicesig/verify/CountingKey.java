package org.splicesig.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.splicesig.Message;
import org.splicesig.keys.VerifyingKey;

/**
 * A keyed hash in place of a public-key algorithm: quick, and it counts the checks of each seal.
 */
final class CountingKey extends VerifyingKey {
  final Map<ByteString, Integer> checks = new ConcurrentHashMap<>();
  volatile Consumer<byte[]> beforeCheck = seal -> {};

  CountingKey(String name) {
    super("counting", name.getBytes(UTF_8));
  }

  byte[] seal(byte[] data) {
    return Message.of(
            ByteString.copyFrom(encoded()).concat(ByteString.copyFrom(data)).toByteArray())
        .digest();
  }

  @Override
  public boolean verifySeal(byte[] data, byte[] seal) {
    beforeCheck.accept(seal);
    byte[] right = seal(data);
    checks.merge(ByteString.copyFrom(right).concat(ByteString.copyFrom(seal)), 1, Integer::sum);
    return Arrays.equals(seal, right);
  }
}
