package org.splicesig.grpc.server;

import org.splicesig.proto.v1.ErrorCode;

/** One item cannot be accepted. The message never repeats the client's text. */
final class ItemException extends Exception {
  private static final long serialVersionUID = 1;

  final ErrorCode code;

  ItemException(ErrorCode code, String message) {
    super(message, null, false, false);
    this.code = code;
  }

  static ItemException invalid(String message) {
    return new ItemException(ErrorCode.ERROR_CODE_INVALID_ITEM, message);
  }

  static ItemException keyDenied() {
    return new ItemException(
        ErrorCode.ERROR_CODE_PERMISSION_DENIED, "this client may not sign with that key");
  }

  static ItemException contextDenied() {
    return new ItemException(
        ErrorCode.ERROR_CODE_PERMISSION_DENIED, "this client may not sign under that context");
  }
}
