package org.splicesig.grpc.client;

import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.internal.Format;

/** A channel to a server, and the credentials for its calls. Thread-safe. */
public final class ClientChannel implements AutoCloseable {
  /** The shortest keep-alive interval that gRPC allows. */
  private static final int KEEP_ALIVE_SECONDS = 10;

  private static final int RESPONSE_BYTES =
      Wire.SAFE_FRAME_ITEMS * (Format.MAX_SIGNATURE_BYTES + 64);

  final ServerAddress address;
  final ManagedChannel channel;
  private final @Nullable Supplier<String> token;

  /** Returns a channel that adds the token to each call by itself. */
  public static ManagedChannel bare(ClientSettings options) {
    return new ClientChannel(options, true).channel;
  }

  /** Unless the channel {@code addsToken}, each call must be given {@link #headers}. */
  ClientChannel(ClientSettings options, boolean addsToken) {
    address = options.address;
    token = options.token;
    options.requireTokenProtected();
    if (options.tls && !address.isStandard()) {
      throw new IllegalArgumentException(
          ("TLS cannot check a certificate for the host name '" + address.host() + "'; ")
              + "use an IP address, or a name of only letters, digits and hyphens");
    }
    ChannelCredentials security =
        options.tls ? TlsFiles.credentials(options) : InsecureChannelCredentials.create();
    Function<ServerAddress, ManagedChannel> dialler = target -> dial(target, security, addsToken);
    boolean hasCredentials = token != null || options.certificateFile != null;
    channel =
        address.isLoopback() && !hasCredentials
            ? new LocalTokenChannel(address, dialler)
            : dialler.apply(address);
  }

  private ManagedChannel dial(
      ServerAddress target, ChannelCredentials security, boolean addsToken) {
    ManagedChannelBuilder<?> builder =
        target
            .channel(security)
            .directExecutor()
            .disableRetry() // A route resends only what is unanswered; gRPC would buffer it all.
            .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
            .keepAliveTimeout(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
            .maxInboundMessageSize(RESPONSE_BYTES);
    if (target.isLoopback()) {
      builder.proxyDetector(unused -> null); // A proxy would take a plain token off this machine.
    }
    if (!target.equals(address)) {
      // A certificate is checked against the name that was given.
      builder.overrideAuthority(address.toString());
    }
    if (addsToken && token != null) {
      builder.intercept(new BearerTokenInterceptor(this));
    }
    return builder.build();
  }

  /** Returns the token, or throws if a header cannot hold it: gRPC would drop it and log it. */
  public static String checkToken(@Nullable String token) {
    if (token == null || token.isEmpty() || !token.chars().allMatch(c -> c > ' ' && c <= '~')) {
      throw new IllegalArgumentException(
          "a token is one or more printable ASCII characters, with no space or line end");
    }
    if (token.length() > Wire.MAX_TOKEN_CHARS) {
      throw new IllegalArgumentException(
          "a token has at most " + Wire.MAX_TOKEN_CHARS + " characters");
    }
    return token;
  }

  /** Returns new headers, with the token as it is now. */
  Metadata headers() throws StatusException {
    Metadata headers = new Metadata();
    if (token == null) {
      return headers;
    }
    String current;
    try {
      current = token.get();
    } catch (RuntimeException e) {
      throw Status.UNAVAILABLE
          .withDescription("the token's supplier failed")
          .withCause(e)
          .asException();
    }
    try {
      headers.put(Wire.AUTHORIZATION, "Bearer " + checkToken(current));
    } catch (IllegalArgumentException e) {
      throw Status.UNAUTHENTICATED.withDescription(e.getMessage()).asException();
    }
    return headers;
  }

  /** Returns at once, and gives half-closed streams one second to finish before cancelling them. */
  @Override
  public void close() {
    channel.shutdown();
    CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run)
        .execute(channel::shutdownNow);
  }
}
