package org.splicesig.cli.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.SignStats;
import org.splicesig.Signer;
import org.splicesig.StandaloneVerifier;
import org.splicesig.UndecidedException;
import org.splicesig.cli.demo.DemoReport.Row;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Progress;
import org.splicesig.cli.io.Shell;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.service.SplicesigServer;
import org.splicesig.verify.Verifier;

/** One run of the demo. Its steps end by the clock, so a slower machine takes little longer. */
final class Demo {
  private static final Duration LISTS_TIME = Duration.ofSeconds(5);
  private static final Duration SINGLES_TIME = Duration.ofSeconds(2);
  private static final Duration PLAIN_TIME = Duration.ofMillis(1500);

  private final Shell shell;
  private final int mostMessages;
  private final Duration listsTime;
  private final boolean json;
  private final SigningKey key = SigningKey.generate(Algorithm.ED25519);

  /** A number of {@code messages} takes the place of the lists' time limit. */
  Demo(Shell shell, @Nullable Integer messages, boolean json) {
    this.shell = shell;
    this.json = json;
    mostMessages = messages == null ? Integer.MAX_VALUE : messages;
    listsTime = messages == null ? LISTS_TIME : ChronoUnit.FOREVER.getDuration();
  }

  void run() throws IOException {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    try (SplicesigServer server = SplicesigServer.start(new InetSocketAddress(loopback, 0), key)) {
      String address = loopback.getHostAddress() + ":" + server.address().getPort();
      if (!json) {
        shell.say("Started a server on %s, with a throw-away Ed25519 key.", address);
      }
      SplicesigClient client = SplicesigClient.at(address);
      try (Signer signer = client.signer();
          Verifier verifier = client.verifier()) {
        DemoReport report = measure(server, signer, verifier);
        if (json) {
          report.printJson(shell);
        } else {
          report.printText(shell);
        }
      }
    }
  }

  /** Lists go first, so that their rates include all of the cold start. */
  private DemoReport measure(SplicesigServer server, Signer signer, Verifier verifier)
      throws CommandException {
    try (Progress progress = new Progress(shell, "Signing and verifying", -1)) {
      Row lists = overGrpc(server, new DemoScheme.Lists(signer, verifier), listsTime, progress);
      Row singles =
          overGrpc(server, new DemoScheme.SingleMessages(signer, verifier), SINGLES_TIME, progress);
      DemoTimings plain =
          DemoWorkload.run(
              new DemoScheme.PlainEd25519(key), Integer.MAX_VALUE, PLAIN_TIME, progress::advance);
      return new DemoReport(
          lists,
          singles,
          new Row(plain, plain.fastest(), plain.messages(), plain.messages()),
          extractAndVerify(signer).length,
          DemoForgeries.changeMessage(signer, verifier),
          DemoForgeries.impersonate(key.publicKey().id(), verifier));
    }
  }

  private Row overGrpc(SplicesigServer server, DemoScheme scheme, Duration time, Progress progress)
      throws CommandException {
    long sealsBefore = seals(server);
    long checksBefore = server.verifyStats().publicKeyChecks();
    DemoTimings timings = DemoWorkload.run(scheme, mostMessages, time, progress::advance);
    return new Row(
        timings,
        timings.overall(),
        seals(server) - sealsBefore,
        server.verifyStats().publicKeyChecks() - checksBefore);
  }

  private static long seals(SplicesigServer server) {
    return server.signStats().values().stream().mapToLong(SignStats::seals).sum();
  }

  /** Returns one message's signature from a bundle, having verified it with only the public key. */
  private byte[] extractAndVerify(Signer signer) throws CommandException {
    int chosen = 42;
    MessageList list = MessageList.of(DemoWorkload.bodies(0, DemoScheme.LIST_SIZE));
    try {
      byte[] signature = Bundle.parse(signer.signBundle(list).join()).signatures(list).get(chosen);
      Message alone = Message.of(DemoWorkload.bodies(chosen, 1).get(0));
      new StandaloneVerifier(new TrustStore().add(DemoScheme.SIGNER, key.publicKey()))
          .verify(DemoScheme.SIGNER, alone, signature);
      return signature;
    } catch (RejectedException | UndecidedException e) {
      throw DemoWorkload.wrong("an extracted signature was not accepted: " + e.getMessage());
    }
  }
}
