package org.splicesig.grpc.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import org.splicesig.Message;
import org.splicesig.grpc.wire.Wire;

/** Adapts key, signer and stream names to the limits of the gRPC API. */
final class WireNames {
  private WireNames() {}

  /** Returns whether a name can be sent unchanged. Protobuf turns a lone surrogate into '?'. */
  static boolean fits(String name) {
    for (int i = 0; i < name.length(); i++) {
      if (Character.isSurrogate(name.charAt(i))
          && Character.isBmpCodePoint(name.codePointAt(i++))) {
        return false;
      }
    }
    return !name.isEmpty() && name.length() <= Wire.MAX_NAME_CHARS;
  }

  /** Hashes a stream name that cannot be sent. A collision only makes two streams share splices. */
  static String stream(String name) {
    return fits(name) ? name : HexFormat.of().formatHex(sha256(name));
  }

  static int routeByte(String streamAsSent) {
    return Byte.toUnsignedInt(sha256(streamAsSent)[0]);
  }

  private static byte[] sha256(String name) {
    return Message.of(name.getBytes(UTF_8)).digest();
  }
}
