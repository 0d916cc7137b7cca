package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.splicesig.Message;
import org.splicesig.Signer;
import org.splicesig.grpc.SplicesigClient;

/** The token of a server process that has no clients. */
class LocalTokenProcessTest extends CommandFixture {
  private final String address = "127.0.0.1:" + Replica.freePort();

  private ServerProcess serve(String... jvmOptions) throws IOException {
    String[] arguments = {"serve", "--data-dir", path("data"), "--listen", address};
    ServerProcess server = new ServerProcess(dir.resolve("log"), List.of(jvmOptions), arguments);
    server.start();
    return server;
  }

  @Test
  void aKilledServersTokenIsDeadAndAClientFindsTheNextEvenWithNoHome() throws IOException {
    String file = write("a", "text");
    Path stale;
    try (Signer signer = SplicesigClient.at(address).timeout(Duration.ofMinutes(2)).signer()) {
      try (ServerProcess killed = serve()) {
        stale = killed.tokenFile();
        signer.sign(Message.of("before")).join();
        assertFalse(killed.log().contains(Files.readString(stale).strip()));
      }
      Files.copy(stale, dir.resolve("dead"));
      var whileDown = signer.sign(Message.of("during"));
      try (ServerProcess homeless = serve("-Duser.home=" + path("absent"))) {
        Path fresh = homeless.tokenFile();
        assertEquals(Path.of("/tmp"), fresh.getParent().getParent());
        assertNotEquals(read("dead"), Files.readString(fresh));
        whileDown.join();
        run("sign", "--server", address, "--token-file", path("dead"), file)
            .fails("the token is wrong: signing needs the one in " + fresh);
        run("sign", "--server", address, file).exits(0);
        homeless.process.destroy();
        assertEquals(0, homeless.process.onExit().join().exitValue());
        assertFalse(Files.exists(fresh));
      }
    }
    Files.deleteIfExists(stale);
  }

  @Test
  void aServerWithNowhereToKeepItsTokenDoesNotStart() throws IOException {
    // With a slash in it, the user's name leads to no directory in /tmp either.
    try (ServerProcess server = serve("-Duser.home=" + path("absent"), "-Duser.name=no/body")) {
      assertEquals(2, server.process.onExit().join().exitValue());
      String log = server.log();
      assertTrue(log.contains("cannot keep the token for signing in " + path("absent")), log);
      assertTrue(log.endsWith("or configure clients.\n"), log);
    }
  }
}
