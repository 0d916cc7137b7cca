package org.splicesig.benchmarks.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.splicesig.benchmarks.ChildProcesses;
import org.splicesig.service.SplicesigServer;

/** The server in a process of its own, and what can be learned of it from outside. */
public final class ServerProcess {
  private static final List<String> OPTIONS =
      List.of(
          "-Xms256m",
          "-Xmx256m",
          "-XX:+ExitOnOutOfMemoryError",
          "-Djava.util.logging.SimpleFormatter.format=server: %4$s %5$s%6$s%n");
  private static final String REPLY = "reply ";
  private static final int PATIENCE_SECONDS = 60;

  private final Process process;
  final InetSocketAddress address;

  ServerProcess(ChildProcesses children, SoakServerFiles site) throws IOException {
    process = children.launch(OPTIONS, ServerProcess.class, site.configuration.toString());
    address =
        new InetSocketAddress(InetAddress.getLoopbackAddress(), Integer.parseInt(ask("port")));
  }

  ProcessMemory memory() throws IOException {
    double[] sizes = Stream.of(ask("memory").split(" ")).mapToDouble(Double::parseDouble).toArray();
    return new ProcessMemory(sizes[0], sizes[1], sizes[2]);
  }

  /**
   * Returns the errors logged, apart from those about the planted {@link SoakServerFiles#MISTAKE}.
   */
  long errorsLogged() throws IOException {
    return Long.parseLong(ask("errors"));
  }

  long mistakesLogged() throws IOException {
    return Long.parseLong(ask("mistakes"));
  }

  private String ask(String question) throws IOException {
    try {
      process.outputWriter().append(question).append('\n').flush();
      // The JVM may print lines of its own.
      return CompletableFuture.supplyAsync(
              () -> process.inputReader().lines().filter(l -> l.startsWith(REPLY)).findFirst())
          .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
          .join()
          .orElseThrow(() -> new IOException("its output has ended"))
          .substring(REPLY.length());
    } catch (IOException | CompletionException e) {
      throw new IOException("the server has died or hung", e);
    }
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  /** Returns whether it stopped cleanly when asked. */
  boolean stop() throws IOException, InterruptedException {
    process.outputWriter().close();
    return process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS) && process.exitValue() == 0;
  }

  /** The server's entry: takes its file, and answers questions until its parent is gone. */
  public static void main(String[] args) throws IOException {
    Errors errors = new Errors();
    Logger root = Logger.getLogger("");
    root.setLevel(Level.WARNING);
    root.addHandler(errors);
    // Netty warns, with a trace, of each write to a connection that was cut. The command thins
    // those too.
    root.getHandlers()[0].setFilter(record -> !"Stream Error".equals(record.getMessage()));
    BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try (SplicesigServer server = SplicesigServer.fromFile(Path.of(args[0])).start()) {
      for (String question; (question = questions.readLine()) != null; ) {
        Object reply =
            switch (question) {
              case "port" -> server.address().getPort();
              case "errors" -> errors.others.get();
              case "mistakes" -> errors.mistakes.get();
              default -> {
                ProcessMemory memory = ProcessMemory.measure();
                yield memory.heap() + " " + memory.direct() + " " + memory.resident();
              }
            };
        System.out.println(REPLY + reply);
      }
    }
    System.exit(0);
  }

  /** Counts the errors that the server logs, which include Netty's leaked buffers. */
  private static final class Errors extends Handler {
    final AtomicLong mistakes = new AtomicLong();
    final AtomicLong others = new AtomicLong();

    @Override
    public void publish(LogRecord record) {
      if (record.getLevel().equals(Level.SEVERE)) {
        (String.valueOf(record.getMessage()).contains(SoakServerFiles.MISTAKE) ? mistakes : others)
            .incrementAndGet();
      }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
  }
}
