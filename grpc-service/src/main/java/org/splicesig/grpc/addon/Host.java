package org.splicesig.grpc.addon;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.grpc.MethodDescriptor;
import io.grpc.StatusException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.splicesig.Message;
import org.splicesig.TimeSource;
import org.splicesig.keys.VerifyingKey;

/** What the server offers an extension. Thread-safe. */
public interface Host {
  /**
   * A method with one request and one response, admitted against its caller's quota and memory. Its
   * request keeps any long list in field 1, where the server bounds it before parsing.
   *
   * @param bytes the memory that a request holds until its response has been taken
   */
  record Unary<Q, R>(
      MethodDescriptor<Q, R> method,
      ToIntFunction<Q> items,
      ToLongFunction<Q> bytes,
      Handler<Q, R> handler) {}

  /** Runs on an event loop, so it must not wait. */
  interface Handler<Q, R> {
    /**
     * The future is cancelled if the call ends first. A {@link StatusException}, thrown or as its
     * failure, is the call's status; any other failure is logged as the server's.
     */
    CompletableFuture<R> answer(Q request, Client client) throws StatusException;
  }

  /** An authenticated caller. */
  interface Client {
    /**
     * Guards a request that has another server sign. {@link #key} makes the same check.
     *
     * @throws StatusException if signing needs the server's local token, and the call lacks it
     */
    void requireMaySign() throws StatusException;

    /**
     * Returns a signing key by name, where an empty name means the default.
     *
     * @throws StatusException if there is none, or this client may not use it
     */
    Key key(String name) throws StatusException;
  }

  /** One of the server's signing keys. */
  interface Key {
    VerifyingKey publicKey();

    /** Signs under any context, the reserved ones too. Fails with a {@link StatusException}. */
    CompletableFuture<byte[]> sign(Message message);
  }

  /** Adds a service and its health. Only while starting. */
  void serve(ServiceDescriptor service, BooleanSupplier healthy, Unary<?, ?>... methods);

  /** Adds a metric that only grows. No label's value may come from a client. */
  void counter(String name, String help, LongSupplier value, String... labels);

  TimeSource time();
}
