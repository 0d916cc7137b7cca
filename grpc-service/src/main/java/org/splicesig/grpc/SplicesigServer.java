package org.splicesig.grpc;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import org.splicesig.SignStats;
import org.splicesig.TimeSource;
import org.splicesig.grpc.server.Service;
import org.splicesig.grpc.server.Settings;
import org.splicesig.keys.Sealer;
import org.splicesig.verify.VerifyStats;

/** The signing and verification service, running in this process. Thread-safe. */
public final class SplicesigServer implements AutoCloseable {
  private final Service service;

  private SplicesigServer(Service service) {
    this.service = service;
  }

  /** Starts a service on a loopback address, with one key named "default". */
  public static SplicesigServer start(InetSocketAddress address, Sealer sealer) throws IOException {
    return new SplicesigServer(Service.start(Settings.local(address, sealer), TimeSource.system()));
  }

  /** Returns the service's address, with its real port. */
  public InetSocketAddress address() {
    return service.addresses().service();
  }

  /** Returns each signing key's counts, by name. */
  public Map<String, SignStats> signStats() {
    return service.signStats();
  }

  /** Returns the verifier's counts. */
  public VerifyStats verifyStats() {
    return service.verifyStats();
  }

  /** Stops taking calls, and answers those that were accepted. */
  @Override
  public void close() {
    service.close();
  }
}
