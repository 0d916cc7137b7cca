package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A command that listens, in a JVM of its own. Closing it is a SIGKILL. */
class ServerProcess implements AutoCloseable {
  private final List<String> command = new ArrayList<>();
  private final Path log;
  Process process;

  /** Prepares one, without starting it. */
  ServerProcess(Path log, List<String> jvmOptions, String... arguments) {
    this.log = log;
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // Most do not live long enough to repay the optimizing compiler. A later option wins.
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-XX:+ExitOnOutOfMemoryError", "-cp"));
    command.addAll(List.of(System.getProperty("java.class.path"), Main.class.getName()));
    command.addAll(List.of(arguments));
  }

  final void start() throws IOException {
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
  }

  ServerProcess ready() {
    Replica.await(
        () -> {
          assertTrue(process.isAlive(), this::log);
          return log().contains("listening on");
        });
    return this;
  }

  /** Returns the file that it printed, as it does when it has no clients. */
  final Path tokenFile() {
    return Path.of(line("token for signing in "));
  }

  /** Returns the rest of the line of its output that begins so. */
  final String line(String start) {
    ready();
    Replica.await(() -> log().contains(start) && log().endsWith("\n"));
    return log().split(Pattern.quote(start), 2)[1].lines().findFirst().orElseThrow();
  }

  final String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public final void close() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }
}
