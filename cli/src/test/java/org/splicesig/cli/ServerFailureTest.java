package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Servers, each in a JVM of its own, that run out of memory or whose log nobody reads. */
class ServerFailureTest extends ThresholdFixture {
  private static final String ANY_PORT = "127.0.0.1:0";

  private Process server;
  private BufferedReader out;
  private String address;

  /** Its standard error is a pipe, which is not read until it has exited. */
  private void start(String jvmOption, String... arguments) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    String[] command =
        join(
            arguments,
            java,
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+UseG1GC",
            "-Djava.io.tmpdir=" + dir,
            jvmOption,
            "-cp",
            System.getProperty("java.class.path"),
            TroubledServer.class.getName());
    server = new ProcessBuilder(command).start();
    out = server.inputReader(UTF_8);
    String first = out.readLine();
    assertTrue(first != null, this::log);
    address = first.substring("listening on ".length());
  }

  /** With --insecure it has no token's file to leave behind. */
  private void serve(String jvmOption) throws IOException {
    start(jvmOption, "serve", "--insecure", "--data-dir", path("data"), "--listen", ANY_PORT);
  }

  private Socket connect() throws IOException {
    int port = Integer.parseInt(address.substring(address.indexOf(':') + 1));
    return new Socket(InetAddress.getLoopbackAddress(), port);
  }

  private void trouble(String line) throws IOException {
    server.getOutputStream().write((line + "\n").getBytes(UTF_8));
    server.getOutputStream().flush();
  }

  private void fill(String trouble) throws IOException {
    trouble(trouble);
    assertTrue(out.lines().anyMatch("filled"::equals));
  }

  private String log() {
    return assertDoesNotThrow(() -> new String(server.getErrorStream().readAllBytes(), UTF_8));
  }

  private void assertExit(int status) throws InterruptedException {
    assertTrue(server.waitFor(1, TimeUnit.MINUTES), "it hangs");
    assertEquals(status, server.exitValue());
  }

  private void assertThatAFullHeapEndsIt() throws Exception {
    trouble("fill the heap");
    assertExit(2);
    String log = log();
    assertTrue(log.contains("splicesig: out of memory\n") && log.contains("-Xmx512m"), log);
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.destroyForcibly().onExit().join();
    }
  }

  @Test
  void aFullHeapEndsTheService() throws Exception {
    serve("-Xmx130m");
    assertThatAFullHeapEndsIt();
  }

  @Test
  void aFullHeapEndsAWitness() throws Exception {
    makeGroup(1, 2);
    start("-Xmx130m", "witness", "serve", "--key", path("w1.key"), "--roster", roster);
    assertThatAFullHeapEndsIt();
  }

  @Test
  void aFullHeapEndsAParty() throws Exception {
    makeKeyTogether();
    start("-Xmx130m", party("serve", "north"));
    assertThatAFullHeapEndsIt();
  }

  @Test
  void nettyRunningOutOfDirectMemoryEndsIt() throws Exception {
    serve("-XX:MaxDirectMemorySize=64m");
    fill("fill direct memory");
    try (Socket client = connect()) {
      client.getOutputStream().write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(UTF_8));
      assertExit(2);
    }
    String log = log();
    assertTrue(log.contains("-XX:MaxDirectMemorySize=256m"), log);
  }

  @Test
  void anUnreadLogHoldsUpNeitherCallsNorStopping() throws Exception {
    serve("-Xmx64m");
    fill("fill the log");
    try (Socket browser = connect()) {
      browser.setSoTimeout(60_000);
      browser.getOutputStream().write("GET / HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(UTF_8));
      browser.getInputStream().readAllBytes(); // Its transport thread logs that.
    }
    run("sign", "--server", address, "--lines", write("line", "x\n")).exits(0);
    server.toHandle().destroy(); // Process.destroy would close the pipe too.
    assertExit(0);
  }

  @Test
  void anUnreadLogDoesNotKeepAFullHeapFromEndingIt() throws Exception {
    serve("-Xmx64m");
    fill("fill the log");
    trouble("fill the heap");
    assertExit(2);
  }
}
