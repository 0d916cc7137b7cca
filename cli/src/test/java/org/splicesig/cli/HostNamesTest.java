package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Host names with an underscore, as container networks have. */
class HostNamesTest extends CommandFixture {
  /** Each process resolves names from one file, and from nowhere else. */
  private ServerProcess start(String name, String... arguments) throws IOException {
    String hosts = "-Djdk.net.hosts.file=" + write(name + ".hosts", "127.0.0.1 my_signer\n");
    ServerProcess process = new ServerProcess(dir.resolve(name), List.of(hosts), arguments);
    process.start();
    return process;
  }

  @Test
  void theyWorkWithoutTls() throws IOException {
    String address = "my_signer:" + Replica.freePort();
    String line = write("line", "x\n");
    try (ServerProcess server =
            start("server", "serve", "--insecure", "--data-dir", path("d"), "--listen", address);
        ServerProcess absent = start("absent", "sign", "--server", "no_such:1", "--lines", line)) {
      server.ready();
      try (ServerProcess client = start("client", "sign", "--server", address, "--lines", line)) {
        assertEquals(0, client.process.onExit().join().exitValue(), client::log);
      }
      assertEquals(2, absent.process.onExit().join().exitValue());
      assertTrue(absent.log().contains("no_such"), absent::log);
      assertFalse(absent.log().contains("unexpected failure"), absent::log);
    }
  }

  @Test
  void tlsRefusesThemAtOnceAndSaysWhy() throws IOException {
    String why = "TLS cannot check a certificate for the host name 'my_host'";
    String line = write("line", "x\n");
    run("sign", "--server", "my_host:1", "--tls", "--lines", line).fails(why);

    run("witness", "keygen", "--name", "a", "--out", path("a")).exits(0);
    run("witness", "keygen", "--name", "b", "--address", "my_host:1", "--out", path("b")).exits(0);
    run("witness", "keygen", "--name", "c", "--address", "127.0.0.1:1", "--out", path("c"))
        .exits(0);
    String[] members = {path("a.member"), path("b.member"), path("c.member")};
    run(join(members, "witness", "roster", "--threshold", "2", "--out", path("r"))).exits(0);
    run("sign", "--key", path("a.key"), "--roster", path("r"), "--tls", "--lines", line).fails(why);
  }
}
