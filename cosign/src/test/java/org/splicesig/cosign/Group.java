package org.splicesig.cosign;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.splicesig.Message;
import org.splicesig.SignatureInfo;
import org.splicesig.Signer;
import org.splicesig.StandaloneVerifier;
import org.splicesig.keys.TrustStore;

/** Members m0 to m(n-1) with loopback addresses, whose witnesses a test starts and stops. */
final class Group implements AutoCloseable {
  final List<WitnessKey> keys = new ArrayList<>();
  final Roster roster;
  final Path directory;
  private final Map<Integer, AutoCloseable> running = new HashMap<>();

  Group(int members, int threshold, Path directory) throws IOException {
    this.directory = directory;
    List<ServerSocket> ports = new ArrayList<>();
    List<Member> list = new ArrayList<>();
    for (int i = 0; i < members; i++) {
      ports.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
      keys.add(WitnessKey.generate());
      list.add(keys.get(i).member("m" + i, "127.0.0.1:" + ports.get(i).getLocalPort()));
    }
    for (ServerSocket port : ports) {
      port.close();
    }
    roster = Roster.of(threshold, list);
    for (int member = 1; member < members; member++) {
      Witness.createJournal(roster, journal(member));
    }
  }

  String address(int member) {
    return roster.members().get(member).address().orElseThrow();
  }

  Path journal(int member) {
    return directory.resolve("m" + member + ".journal");
  }

  Group startAll() throws IOException {
    for (int member = 1; member < keys.size(); member++) {
      if (!running.containsKey(member)) {
        start(member, builder -> builder);
      }
    }
    return this;
  }

  void start(int member, UnaryOperator<Witness.Builder> settings) throws IOException {
    put(member, settings.apply(Witness.builder(roster, keys.get(member), journal(member))).start());
  }

  void put(int member, AutoCloseable server) {
    running.put(member, server);
  }

  void stop(int... members) throws Exception {
    for (int member : members) {
      running.remove(member).close();
    }
  }

  /** Patient, so that a busy machine makes nobody slow. */
  WitnessGroup.Builder leader() {
    return WitnessGroup.builder(roster, keys.get(0))
        .patience(java.time.Duration.ofSeconds(20))
        .timeout(java.time.Duration.ofSeconds(60));
  }

  /** Signs a message, verifies it alone, and returns the numbers of those who sealed it. */
  List<Integer> sealers(Signer signer) throws Exception {
    Message message = Message.of("hello");
    byte[] signature = signer.sign(message).get();
    new StandaloneVerifier(new TrustStore().add("g", roster)).verify("g", message, signature);
    return roster.signers(SignatureInfo.parse(signature).seal()).stream()
        .map(member -> Integer.valueOf(member.name().substring(1)))
        .toList();
  }

  /** A member that was absent is not waited for, so it may miss a round or two on its return. */
  List<Integer> sealersOnceSettled(Signer signer, int count) throws Exception {
    List<Integer> sealers = sealers(signer);
    for (int tries = 0; sealers.size() != count && tries < 200; tries++) {
      sealers = sealers(signer);
    }
    return sealers;
  }

  @Override
  public void close() {
    running.values().parallelStream()
        .forEach(
            server -> {
              try {
                server.close();
              } catch (Exception e) {
                throw new AssertionError(e);
              }
            });
  }
}
