package org.splicesig.grpc.client;

import io.grpc.EquivalentAddressGroup;
import io.grpc.NameResolver;
import io.grpc.NameResolverProvider;
import io.grpc.NameResolverRegistry;
import io.grpc.Status;
import io.grpc.StatusOr;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks up a host name that gRPC's own resolver refuses because no URI may hold it. Container
 * networks often have such names, with an underscore. gRPC calls it on one thread at a time.
 */
final class SystemResolver extends NameResolver {
  private static final String SCHEME = "system";

  /** The target has no host, because each channel's own resolver registry holds the address. */
  static final String TARGET = SCHEME + ":///";

  private final ServerAddress address;
  private final Args args;
  private @Nullable Listener2 listener;
  private boolean resolving;

  private SystemResolver(ServerAddress address, Args args) {
    this.address = address;
    this.args = args;
  }

  static NameResolverRegistry registryFor(ServerAddress address) {
    NameResolverRegistry registry = new NameResolverRegistry();
    registry.register(
        new NameResolverProvider() {
          @Override
          public NameResolver newNameResolver(URI target, Args args) {
            return new SystemResolver(address, args);
          }

          @Override
          public String getDefaultScheme() {
            return SCHEME;
          }

          @Override
          protected boolean isAvailable() {
            return true;
          }

          @Override
          protected int priority() {
            return 0;
          }
        });
    return registry;
  }

  @Override
  public String getServiceAuthority() {
    return address.toString();
  }

  @Override
  public void start(Listener2 listener) {
    this.listener = listener;
    refresh();
  }

  @Override
  public void refresh() {
    if (!resolving) {
      resolving = true;
      Objects.requireNonNull(args.getOffloadExecutor())
          .execute(
              () -> {
                ResolutionResult result =
                    ResolutionResult.newBuilder().setAddressesOrError(lookUp()).build();
                args.getSynchronizationContext().execute(() -> report(result));
              });
    }
  }

  private StatusOr<List<EquivalentAddressGroup>> lookUp() {
    try {
      return StatusOr.fromValue(
          Stream.of(InetAddress.getAllByName(address.host()))
              .map(ip -> new EquivalentAddressGroup(new InetSocketAddress(ip, address.port())))
              .toList());
    } catch (UnknownHostException e) {
      return StatusOr.fromStatus(
          Status.UNAVAILABLE
              .withDescription("Unable to resolve host " + address.host())
              .withCause(e));
    }
  }

  /** After a failure, gRPC asks again by itself, with a back-off. */
  private void report(ResolutionResult result) {
    resolving = false;
    if (listener != null) {
      listener.onResult2(result);
    }
  }

  @Override
  public void shutdown() {
    listener = null;
  }
}
