package org.splicesig.threshold.net;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import com.google.protobuf.ByteString;
import io.grpc.Attributes;
import io.grpc.ServerTransportFilter;
import io.grpc.Status;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.transport.ConnectionLimit;

/** Limits the number of connections that each member has open. Thread-safe. */
final class ConnectionCap extends ServerTransportFilter {
  /** A process needs only one, but replicas of a service may share a coordinator's identity. */
  private static final int MOST = 64;

  private static final Attributes.Key<ByteString> COUNTED =
      Attributes.Key.create("splicesig-member");

  @GuardedBy("this")
  private final Map<ByteString, Integer> open = new HashMap<>();

  @Override
  public synchronized Attributes transportReady(Attributes transport) {
    ByteString member = PinnedKeys.keyOf(transport);
    if (open.getOrDefault(member, 0) >= MOST) {
      throw Status.RESOURCE_EXHAUSTED.withDescription("too many connections").asRuntimeException();
    }
    open.merge(member, 1, Integer::sum);
    ConnectionLimit.keep(transport, member);
    return transport.toBuilder().set(COUNTED, member).build();
  }

  /** gRPC passes null for a connection that was never ready. */
  @Override
  public synchronized void transportTerminated(@Nullable Attributes transport) {
    ByteString member = transport == null ? null : transport.get(COUNTED);
    if (member != null) {
      open.merge(member, -1, Integer::sum);
    }
  }
}
