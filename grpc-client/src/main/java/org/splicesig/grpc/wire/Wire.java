package org.splicesig.grpc.wire;

import io.grpc.Metadata;

/** The headers, and the limits that no setting changes. */
public final class Wire {
  /** Holds {@code Bearer} and a token. */
  public static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  /** A proxy may hash this header to choose a replica. The server ignores it. */
  public static final Metadata.Key<String> ROUTE =
      Metadata.Key.of("splicesig-route", Metadata.ASCII_STRING_MARSHALLER);

  /** In a SignStream's response, how many messages the client may well put in a frame. */
  public static final Metadata.Key<String> FRAME_MESSAGES =
      Metadata.Key.of("splicesig-frame-messages", Metadata.ASCII_STRING_MARSHALLER);

  /** The longest id, tag, stream, key name or signer. */
  public static final int MAX_NAME_CHARS = 256;

  public static final int DIGEST_BYTES = 32;

  public static final int MAX_TAGS = 256;

  /** Leaves room for a call's other headers in the 8 KiB that gRPC allows them all. */
  public static final int MAX_TOKEN_CHARS = 7000;

  /** A server's limits on a frame may not be set below these, so a client can always send them. */
  public static final int SAFE_FRAME_ITEMS = 256;

  public static final int SAFE_FRAME_BYTES = 1 << 20;

  private Wire() {}
}
