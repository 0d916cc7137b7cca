package org.splicesig.grpc.server;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.grpc.ServerServiceDefinition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.splicesig.Message;
import org.splicesig.TimeSource;
import org.splicesig.grpc.addon.Extension;
import org.splicesig.grpc.addon.Host;
import org.splicesig.keys.VerifyingKey;

/** Hosts a service's extensions. The service's lock guards its lists. */
final class ExtensionHost implements Host, AutoCloseable {
  private record Hosted(Extension settings, Extension.Running running, AtomicBoolean entitled) {}

  final List<ServerServiceDefinition> services = new ArrayList<>();
  private final List<Hosted> hosted = new ArrayList<>();
  private final SharedState shared;
  private final Health health;
  private final TimeSource time;

  /** Whether the extension now being started may still act as its group's member. */
  private AtomicBoolean entitled = new AtomicBoolean();

  ExtensionHost(SharedState shared, Health health, TimeSource time) {
    this.shared = shared;
    this.health = health;
    this.time = time;
  }

  static List<Object> identities(ServiceSettings settings) {
    return settings.extensions().stream().map(Extension::identity).toList();
  }

  void start(List<Extension> extensions) throws IOException {
    for (Extension extension : extensions) {
      entitled = new AtomicBoolean(true);
      hosted.add(new Hosted(extension, extension.start(this), entitled));
    }
  }

  void reload(List<Extension> next) {
    for (Hosted each : hosted) {
      Optional<Object> membership = each.settings.membership();
      each.entitled.set(
          membership.isEmpty() || next.stream().anyMatch(e -> e.membership().equals(membership)));
      next.stream()
          .filter(extension -> extension.identity().equals(each.settings.identity()))
          .forEach(each.running::reload);
    }
  }

  /** Returns whether a group's member has stopped because the settings no longer make it one. */
  boolean anyStopped() {
    return hosted.stream().anyMatch(each -> !each.entitled.get());
  }

  @Override
  public void serve(ServiceDescriptor service, BooleanSupplier healthy, Unary<?, ?>... methods) {
    BooleanSupplier acting = entitled::get;
    services.add(ServiceBindings.extension(shared, service, List.of(methods), acting));
    health.add(service.getFullName(), () -> acting.getAsBoolean() && healthy.getAsBoolean());
  }

  @Override
  public void counter(String name, String help, LongSupplier value, String... labels) {
    shared.metrics.counter(name, help, value, labels);
  }

  @Override
  public TimeSource time() {
    return time;
  }

  static Key signingWith(NamedKey key) throws ItemException {
    return new Signing(key, key.publicKey());
  }

  private record Signing(NamedKey key, VerifyingKey publicKey) implements Key {
    @Override
    public CompletableFuture<byte[]> sign(Message message) {
      try {
        return key.sign(message)
            .exceptionallyCompose(e -> CompletableFuture.failedFuture(ResultEncoder.status(e)));
      } catch (ItemException e) {
        return CompletableFuture.failedFuture(ResultEncoder.status(e));
      }
    }
  }

  @Override
  public void close() {
    hosted.forEach(each -> each.running.close());
  }
}
