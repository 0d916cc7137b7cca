package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ServeTest extends CommandFixture {
  @Test
  void mistakesAreNamed() throws IOException {
    String config = write("s.yaml", "keys: {k: {fiel: k.key}}");
    run("serve", "--config", config).fails("s.yaml:1: keys.k.fiel").warns("Did you mean 'file'?");
    run("serve", "--config", path("absent")).fails("no such file");
    run("serve", "--config", config, "--data-dir", path("d")).fails("cannot be used with");
    run("serve", "--data-dir", path("d"), "--listen", "50051")
        .fails("--listen: expected HOST:PORT");
    run("serve", "--data-dir", path("d"), "--listen", "0.0.0.0:0").fails("--insecure");
    run("serve", "--data-dir", key, "--listen", "127.0.0.1:0").fails("not a directory");
    assertFalse(Files.exists(dir.resolve("d")));
  }

  @Test
  void aPassphraseThatTheLocaleCannotDecodeIsRefused() throws IOException {
    String config = write("s.yaml", "keys: {k: {file: k.key}}");
    environment.put("SPLICESIG_PASSPHRASE", "caf\ufffd");
    run("serve", "--check", "--config", config).fails("SPLICESIG_PASSPHRASE is not text");
  }

  @Test
  void aCheckHonoursTheOptions() throws IOException {
    String config = write("s.yaml", "listen: 0.0.0.0:1\nkeys: {k: {file: k.key}}\nclients:");
    run("serve", "--check", "--config", config).fails("refusing to listen");
    run("serve", "--check", "--config", config, "--insecure").exits(0).warns("every call");
    run("serve", "--check", "--config", config, "--listen", "[::1]:0").exits(0).prints(": ok");

    environment.put("HOME", path("home"));
    environment.put("XDG_DATA_HOME", "relative");
    run("serve", "--check").exits(0).prints(path("home/.local/share/splicesig"));
  }

  @Test
  void itServesReloadsOnHangUpAndStopsCleanly() throws Exception {
    ProcessBuilder command =
        Processes.shell(
            dir,
            "exec \"$JAVA_HOME/bin/java\" -XX:TieredStopAtLevel=1 org.splicesig.cli.Main"
                + " serve --listen 127.0.0.1:0");
    command.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    command.environment().put("XDG_DATA_HOME", dir.toString());
    Process server = command.redirectError(dir.resolve("log").toFile()).start();
    try (BufferedReader out = server.inputReader(UTF_8)) {
      String first = String.valueOf(out.readLine());
      assertTrue(first.matches("listening on 127\\.0\\.0\\.1:[1-9]\\d*"), first + read("log"));
      String address = first.substring("listening on ".length());
      Path token = Path.of(out.readLine().substring("token for signing in ".length()));
      assertTrue(Files.exists(token));
      assertEquals("Try:", out.readLine());
      assertTrue(out.readLine().endsWith(address + " splicesig.v1.SigningService/Sign"));
      assertTrue(Files.exists(Path.of(path("splicesig/default.pub"))));
      run("serve", "--data-dir", path("splicesig"), "--listen", address).fails("cannot listen");

      int port = Integer.parseInt(address.split(":", 2)[1]);
      try (Socket browser = new Socket(InetAddress.getAllByName("127.0.0.1")[0], port)) {
        browser.getOutputStream().write("GET /hunter2 HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(UTF_8));
        awaitLog(server, "a client's connection or call failed");
      }
      write("splicesig/default.key", "damaged");
      Processes.run(dir, "kill -HUP " + server.pid()).exits(0);
      awaitLog(server, "faults left: 1");
      Processes.run(dir, "kill -TERM " + server.pid()).exits(0);
      assertEquals(0, server.waitFor());
      assertFalse(Files.exists(token));
      String log = read("log");
      assertTrue(log.endsWith("INFO stopped\n"), log);
      assertFalse(log.contains("hunter2") || log.contains("SLF4J") || log.contains("\tat "), log);
    } finally {
      server.destroyForcibly();
    }
  }

  private void awaitLog(Process server, String text) throws Exception {
    for (int polls = 0; !read("log").contains(text); polls++) {
      assertTrue(server.isAlive() && polls < 3000, read("log"));
      Thread.sleep(20);
    }
  }
}
