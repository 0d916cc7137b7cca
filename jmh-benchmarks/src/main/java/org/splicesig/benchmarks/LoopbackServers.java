package org.splicesig.benchmarks;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.keys.Sealer;
import org.splicesig.service.SplicesigServer;
import org.splicesig.verify.Verifier;

/** Starts servers in this JVM, with the default settings, and Java clients of them. */
final class LoopbackServers implements AutoCloseable {
  /** The name under which a server trusts its own key. */
  static final String SIGNER = "default";

  private final List<SplicesigServer> running = new ArrayList<>();

  SplicesigClient start(Sealer sealer) throws IOException {
    SplicesigServer server = SplicesigServer.start(GrpcRows.LOOPBACK, sealer);
    running.add(server);
    InetSocketAddress address = server.address();
    return SplicesigClient.at(address.getHostString() + ":" + address.getPort());
  }

  /** Returns a load on a new server. */
  SigningLoad signing(Sealer sealer, TrafficShape traffic, int window) throws IOException {
    return SigningLoad.with(start(sealer).signer(), sealer.publicKey(), traffic, window);
  }

  /**
   * Returns a connected client of a new server, which remembers no verdict. It connects by offering
   * a signature under an unknown name, which only the server can reject.
   */
  Verifier verifier(Sealer sealer, SignedCorpus corpus) throws IOException {
    Verifier verifier = start(sealer).verifier();
    VerifyingLoad.requireRejected(corpus.verifyFirst(verifier, "stranger", corpus.number(0)));
    return verifier;
  }

  /** Returns the seals that the running servers have checked. */
  long checks() {
    return running.stream().mapToLong(server -> server.verifyStats().publicKeyChecks()).sum();
  }

  /** Stops the running servers. More may be started afterwards. */
  @Override
  public void close() {
    running.forEach(SplicesigServer::close);
    running.clear();
  }
}
