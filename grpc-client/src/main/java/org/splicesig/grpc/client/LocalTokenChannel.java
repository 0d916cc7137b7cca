package org.splicesig.grpc.client;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ConnectivityState;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ForwardingClientCallListener.SimpleForwardingClientCallListener;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.grpc.wire.LocalTokenFiles;
import org.splicesig.grpc.wire.Wire;

/**
 * A channel to a loopback address that sends the local token, if this user's server wrote one for
 * that address. Thread-safe.
 *
 * <p>Another user may listen on the port while the server is down, and may keep the connection
 * after the server is back. So each token gets a new channel, which is made after the token is read
 * and dials only the token's IP address. An impostor can then receive only the token of a server
 * that has already stopped.
 */
final class LocalTokenChannel extends ManagedChannel {
  private record Dialled(ManagedChannel channel, LocalTokenFiles.@Nullable Entry entry) {}

  private final LocalTokenFiles files = LocalTokenFiles.ofThisUser();
  private final List<InetSocketAddress> candidates;
  private final Function<ServerAddress, ManagedChannel> dialler;

  /** The present channel, and earlier ones whose calls have not ended. */
  private final List<ManagedChannel> channels = new CopyOnWriteArrayList<>();

  private volatile Dialled current;

  LocalTokenChannel(ServerAddress address, Function<ServerAddress, ManagedChannel> dialler) {
    this.dialler = dialler;
    candidates = address.loopbackSockets();
    current = new Dialled(dialler.apply(address), null);
    channels.add(current.channel);
  }

  /** Moves to a new channel if there is a new token. A missing file changes nothing. */
  private synchronized Dialled refresh() {
    Dialled old = current;
    LocalTokenFiles.Entry found = files.find(candidates).orElse(null);
    if (found != null && !found.equals(old.entry) && !old.channel.isShutdown()) {
      InetSocketAddress server = found.server();
      ServerAddress exact =
          new ServerAddress(server.getAddress().getHostAddress(), server.getPort());
      Dialled next = new Dialled(dialler.apply(exact), found);
      channels.add(next.channel);
      current = next;
      old.channel.shutdown();
      channels.removeIf(ManagedChannel::isTerminated);
    }
    return current;
  }

  @Override
  public <Q, R> ClientCall<Q, R> newCall(MethodDescriptor<Q, R> method, CallOptions options) {
    // A server that is still connected has not restarted, so most calls read no file.
    Dialled last = current;
    Dialled used = last.channel.getState(false) == ConnectivityState.READY ? last : refresh();
    return new SimpleForwardingClientCall<>(used.channel.newCall(method, options)) {
      @Override
      public void start(Listener<R> listener, Metadata headers) {
        if (options.getCredentials() != null || headers.containsKey(Wire.AUTHORIZATION)) {
          super.start(listener, headers);
          return;
        }
        if (used.entry != null) {
          headers.put(Wire.AUTHORIZATION, "Bearer " + used.entry.token());
        }
        super.start(retryingWithNewToken(listener, used), headers);
      }
    };
  }

  private <R> ClientCall.Listener<R> retryingWithNewToken(
      ClientCall.Listener<R> listener, Dialled used) {
    return new SimpleForwardingClientCallListener<>(listener) {
      @Override
      public void onClose(Status status, Metadata trailers) {
        boolean refused = status.getCode() == Status.Code.UNAUTHENTICATED;
        super.onClose(refused ? explain(status, used) : status, trailers);
      }
    };
  }

  /**
   * Turns UNAUTHENTICATED into UNAVAILABLE, which callers retry, if there is now a new token.
   * Otherwise it names the token file that was used, which a killed server may have left behind.
   */
  private Status explain(Status refusal, Dialled used) {
    if (!refresh().equals(used)) {
      return Status.UNAVAILABLE.withDescription("the server has a new token");
    }
    String why = Objects.requireNonNullElse(refusal.getDescription(), "refused");
    return used.entry == null
        ? refusal
        : refusal.withDescription(why + " (" + used.entry + " was sent)");
  }

  @Override
  public String authority() {
    return current.channel.authority();
  }

  @Override
  public ConnectivityState getState(boolean requestConnection) {
    ConnectivityState state = current.channel.getState(false);
    return requestConnection && state == ConnectivityState.IDLE
        ? refresh().channel.getState(true)
        : state;
  }

  @Override
  public void notifyWhenStateChanged(ConnectivityState source, Runnable callback) {
    current.channel.notifyWhenStateChanged(source, callback);
  }

  @Override
  public void resetConnectBackoff() {
    current.channel.resetConnectBackoff();
  }

  @Override
  public void enterIdle() {
    current.channel.enterIdle();
  }

  @Override
  public synchronized ManagedChannel shutdown() {
    current.channel.shutdown();
    return this;
  }

  @Override
  public ManagedChannel shutdownNow() {
    shutdown();
    channels.forEach(ManagedChannel::shutdownNow);
    return this;
  }

  @Override
  public synchronized boolean isShutdown() {
    return current.channel.isShutdown();
  }

  @Override
  public boolean isTerminated() {
    return channels.stream().allMatch(ManagedChannel::isTerminated);
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) throws InterruptedException {
    long deadline = System.nanoTime() + unit.toNanos(timeout);
    for (ManagedChannel channel : channels) {
      channel.awaitTermination(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
    return isTerminated();
  }
}
