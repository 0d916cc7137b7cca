package org.splicesig.grpc.client;

import io.grpc.Status;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignException;
import org.splicesig.SignException.Reason;
import org.splicesig.UndecidedException;
import org.splicesig.proto.v1.ItemError;

/** Why an item has no result. All gRPC failures are mapped to the library's exceptions here. */
public record RpcFailure(
    Reason reason, boolean retryable, String message, @Nullable Throwable cause) {
  static final RpcFailure FULL = of(Reason.OVERLOADED, "the client is at its capacity");
  public static final RpcFailure CLOSED = of(Reason.CLOSED, "the client is closed");

  /** What a server from before lists says of one, since it skips the unknown field. */
  private static final String NO_CONTENT = "the item has neither a message nor a digest";

  static RpcFailure of(Reason reason, String message) {
    return new RpcFailure(reason, false, message, null);
  }

  static RpcFailure of(ItemError error) {
    String message =
        error.getMessage().equals(NO_CONTENT)
            ? "the server does not take lists of messages; upgrade the servers first"
            : oneLine(error.getMessage());
    return switch (error.getCode()) {
      case ERROR_CODE_OVERLOADED -> new RpcFailure(Reason.OVERLOADED, true, message, null);
      case ERROR_CODE_SEAL_FAILED -> new RpcFailure(Reason.SEAL_FAILED, true, message, null);
      case ERROR_CODE_SEAL_TIMED_OUT -> new RpcFailure(Reason.SEAL_TIMED_OUT, true, message, null);
      case ERROR_CODE_UNAVAILABLE -> new RpcFailure(Reason.UNAVAILABLE, true, message, null);
      case ERROR_CODE_INVALID_ITEM, ERROR_CODE_PERMISSION_DENIED, ERROR_CODE_KEY_NOT_FOUND ->
          of(Reason.DENIED, message);
      default ->
          of(Reason.UNAVAILABLE, "the server gave error " + error.getCodeValue() + ": " + message);
    };
  }

  static RpcFailure of(ServerAddress server, Status status) {
    return of(server.toString(), status);
  }

  public static RpcFailure of(String server, Status status) {
    Reason reason =
        switch (status.getCode()) {
          case UNAUTHENTICATED,
              PERMISSION_DENIED,
              INVALID_ARGUMENT,
              FAILED_PRECONDITION,
              OUT_OF_RANGE,
              NOT_FOUND,
              UNIMPLEMENTED ->
              Reason.DENIED;
          case RESOURCE_EXHAUSTED -> Reason.OVERLOADED;
          default -> Reason.UNAVAILABLE;
        };
    return new RpcFailure(
        reason, reason != Reason.DENIED, server + ": " + describe(status), status.asException());
  }

  /** Uses the innermost cause, since gRPC describes a transport failure only as "io exception". */
  private static String describe(Status status) {
    if (status.isOk()) {
      return "the server ended the stream early";
    }
    String text = status.getDescription();
    for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
      text = cause.getMessage() != null ? cause.getMessage() : text;
    }
    return status.getCode() + (text == null ? "" : ": " + oneLine(text));
  }

  /** Cuts the server's text to one printable line, because it ends up in the caller's logs. */
  private static String oneLine(String text) {
    String line = text.lines().findFirst().orElse("");
    return line.substring(0, Math.min(line.length(), 500))
        .replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
  }

  public SignException unsigned() {
    return new SignException(reason, message, cause);
  }

  UndecidedException undecided() {
    UndecidedException.Reason why =
        switch (reason) {
          case OVERLOADED -> UndecidedException.Reason.OVERLOADED;
          case CLOSED -> UndecidedException.Reason.CLOSED;
          case DENIED -> UndecidedException.Reason.DENIED;
          default -> UndecidedException.Reason.UNAVAILABLE;
        };
    return new UndecidedException(why, message, cause);
  }
}
