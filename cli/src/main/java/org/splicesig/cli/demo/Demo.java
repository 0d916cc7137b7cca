package org.splicesig.cli.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.splicesig.SignStats;
import org.splicesig.Signer;
import org.splicesig.cli.io.Progress;
import org.splicesig.cli.io.Shell;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.internal.io.Wording;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;
import org.splicesig.service.SplicesigServer;
import org.splicesig.verify.Verifier;

final class Demo {
  private final Shell shell;
  private final int messages;
  private final SigningKey key = SigningKey.generate(Algorithm.ED25519);

  Demo(Shell shell, int messages) {
    this.shell = shell;
    this.messages = messages;
  }

  void run() throws IOException {
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    try (SplicesigServer server = SplicesigServer.start(new InetSocketAddress(loopback, 0), key)) {
      String address = loopback.getHostAddress() + ":" + server.address().getPort();
      shell.say("Started a server on %s, with a throw-away Ed25519 key.", address);
      SplicesigClient client = SplicesigClient.at(address);
      try (Signer signer = client.signer();
          Verifier verifier = client.verifier()) {
        run(server, signer, verifier);
      }
    }
  }

  private void run(SplicesigServer server, Signer signer, Verifier verifier) throws IOException {
    DemoWorkload.Timings spliced;
    try (Progress progress = new Progress(shell, "Signing and verifying", messages)) {
      spliced = DemoWorkload.run(signer, verifier, messages, progress);
    }
    long seals = server.signStats().values().stream().mapToLong(SignStats::seals).sum();
    long checks = server.verifyStats().publicKeyChecks();
    shell.say("Signed and verified over gRPC: %,d valid, 0 rejected.", messages);
    shell.say(
        "Forgery 1, a changed message:             REJECTED (%s)",
        DemoForgeries.changeMessage(signer, verifier));
    shell.say(
        "Forgery 2, signed with an impostor's key: REJECTED (%s)",
        DemoForgeries.impersonate(key.publicKey().id(), verifier));

    int sample = Math.min(messages, PlainEd25519.SAMPLE);
    DemoRates plain = PlainEd25519.measure(key, sample);
    shell.say("\n%-26s %21s   %21s", "", "messages a second", "public-key operations");
    shell.say("%-26s %10s %10s   %10s %10s", "", "sign", "verify", "sign", "verify");
    row("splicesig, over gRPC", spliced.all(), seals, checks);
    shell.say(
        "%-26s %,10.0f %,10.0f",
        "  its last quarter, warm", spliced.warm().signing(), spliced.warm().verifying());
    row("plain Ed25519, no network", plain, messages, messages);
    shell.say(
        "\nClient and server shared this machine's %s, from a cold start.",
        Wording.count(Runtime.getRuntime().availableProcessors(), "core"));
    shell.say(
        "Plain Ed25519 (%s) had every core, and was timed warm on a sample of %,d.",
        Algorithm.ED25519.provider(), sample);
  }

  private void row(String name, DemoRates rates, long seals, long checks) throws IOException {
    shell.say(
        "%-26s %,10.0f %,10.0f   %,10d %,10d",
        name, rates.signing(), rates.verifying(), seals, checks);
  }
}
