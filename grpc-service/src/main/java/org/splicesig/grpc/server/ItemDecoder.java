package org.splicesig.grpc.server;

import com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.VerifyItem;

/** Turns what clients send into the library's types, within the stated limits. */
final class ItemDecoder {
  private ItemDecoder() {}

  static Message message(SignItem item, ServiceSettings.Limits limits) throws ItemException {
    return message(
        item.hasMessage() ? item.getMessage() : null,
        item.hasDigest() ? item.getDigest() : null,
        context(item),
        limits);
  }

  static Message message(VerifyItem item, ServiceSettings.Limits limits) throws ItemException {
    return message(
        item.hasMessage() ? item.getMessage() : null,
        item.hasDigest() ? item.getDigest() : null,
        item.hasContext() ? ByteString.copyFromUtf8(item.getContext()) : item.getRawContext(),
        limits);
  }

  static ByteString context(SignItem item) {
    return item.hasContext() ? ByteString.copyFromUtf8(item.getContext()) : item.getRawContext();
  }

  private static Message message(
      @Nullable ByteString body,
      @Nullable ByteString digest,
      ByteString context,
      ServiceSettings.Limits limits)
      throws ItemException {
    if (body != null && body.size() > limits.messageBytes()) {
      throw ItemException.invalid(
          "a message has at most "
              + limits.messageBytes()
              + " bytes; send its SHA-256 digest instead");
    }
    try {
      Message message;
      if (body != null) {
        message = Message.of(body.toByteArray());
      } else if (digest != null) {
        message = Message.ofDigest(digest.toByteArray());
      } else {
        throw ItemException.invalid("the item has neither a message nor a digest");
      }
      return context.isEmpty() ? message : message.withContext(context.toByteArray());
    } catch (IllegalArgumentException e) {
      throw ItemException.invalid(String.valueOf(e.getMessage()));
    }
  }

  static String name(String what, String name) throws ItemException {
    if (name.length() > Wire.MAX_NAME_CHARS) {
      throw ItemException.invalid(what + " has at most " + Wire.MAX_NAME_CHARS + " characters");
    }
    return name;
  }

  static String signer(VerifyItem item) throws ItemException {
    if (item.getSigner().isEmpty()) {
      throw ItemException.invalid("the item names no signer; say who is expected to have signed");
    }
    return name("a signer's name", item.getSigner());
  }
}
