package org.splicesig.grpc.server;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.StatusException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.splicesig.Message;
import org.splicesig.TimeSource;
import org.splicesig.grpc.addon.Extension;
import org.splicesig.grpc.addon.Host;
import org.splicesig.keys.VerifyingKey;

/** Hosts a service's extensions. The service's lock guards its lists. */
final class Extensions implements Host, AutoCloseable {
  final List<ServerServiceDefinition> services = new ArrayList<>();
  private final List<Extension.Running> running = new ArrayList<>();
  private final Shared shared;
  private final Health health;
  private final TimeSource time;

  Extensions(Shared shared, Health health, TimeSource time) {
    this.shared = shared;
    this.health = health;
    this.time = time;
  }

  static List<Object> identities(Settings settings) {
    return settings.extensions().stream().map(Extension::identity).toList();
  }

  void start(List<Extension> extensions) throws IOException {
    for (Extension extension : extensions) {
      running.add(extension.start(this));
    }
  }

  void reload(List<Extension> next) {
    for (int i = 0; i < next.size(); i++) {
      running.get(i).reload(next.get(i));
    }
  }

  @Override
  public void serve(ServiceDescriptor service, BooleanSupplier healthy, Unary<?, ?>... methods) {
    services.add(Routes.extension(shared, service, List.of(methods)));
    health.add(service.getFullName(), healthy);
  }

  @Override
  public void counter(String name, String help, LongSupplier value, String... labels) {
    shared.metrics.counter(name, help, value, labels);
  }

  @Override
  public TimeSource time() {
    return time;
  }

  static Key key(Shared shared, Caller caller, String name) throws StatusException {
    try {
      return new Signing(shared.keys.usableBy(caller, name));
    } catch (ItemException e) {
      throw Results.status(e);
    }
  }

  private record Signing(NamedKey key) implements Key {
    @Override
    public VerifyingKey publicKey() {
      return key.publicKey();
    }

    @Override
    public CompletableFuture<byte[]> sign(Message message) {
      try {
        return key.sign(message, null)
            .exceptionallyCompose(e -> CompletableFuture.failedFuture(Results.status(e)));
      } catch (ItemException e) {
        return CompletableFuture.failedFuture(Results.status(e));
      }
    }
  }

  @Override
  public void close() {
    running.forEach(Extension.Running::close);
  }
}
