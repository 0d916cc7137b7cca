package org.splicesig.benchmarks;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Server processes on loopback, and their directory. Closing kills them and deletes it. */
public final class ChildProcesses implements AutoCloseable {
  /** Begins the line that a child prints when ready. JVM warnings may come before it. */
  private static final String READY = "listening on ";

  private static final List<String> HEAP = List.of("-Xms400m", "-Xmx400m");

  public final Path dir = Files.createTempDirectory("splicesig-group");
  private final List<Process> processes = new ArrayList<>();

  public ChildProcesses() throws IOException {}

  public static String freeAddress() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + free.getLocalPort();
    }
  }

  /** Starts a class whose {@code main} calls {@link #serveAt}. */
  public Process launch(Class<?> main, String... args) throws IOException {
    return launch(HEAP, main, args);
  }

  /** Starts such a class with JVM options that override those of {@link ForkedPart#command}. */
  public Process launch(List<String> options, Class<?> main, String... args) throws IOException {
    List<String> command = ForkedPart.command(options, main, args);
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    processes.add(process);
    return process;
  }

  public static void await(Process child) throws IOException {
    if (child.inputReader().lines().noneMatch(line -> line.startsWith(READY))) {
      throw new IOException("a member did not start, for the reason above");
    }
  }

  /** Called in a child: prints the ready line, and blocks until the parent process ends. */
  public static void serveAt(InetSocketAddress address) throws IOException {
    System.out.println(READY + address);
    System.in.transferTo(OutputStream.nullOutputStream());
  }

  @Override
  public void close() throws IOException {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
    try (Stream<Path> files = Files.walk(dir)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
