package org.splicesig.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Measures each part in a new JVM, so that JIT compilation for one cannot affect another. */
public final class ForkedPart {
  /** Enables vector hashing, as {@code bin/splicesig} does. */
  private static final List<String> VECTOR_API = List.of("--add-modules=jdk.incubator.vector");

  private static final List<String> HEAP = List.of("-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch");
  private static final long TIMEOUT_SECONDS = 120;
  private static final ObjectMapper JSON = new ObjectMapper();

  private ForkedPart() {}

  /** Returns the options of each measuring JVM: the launcher's, ours, and then JAVA_OPTS. */
  static List<String> options() {
    List<String> options = new ArrayList<>();
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("-XX:+Use"))
        .forEach(options::add);
    options.addAll(HEAP);
    options.addAll(VECTOR_API);
    Arrays.stream(System.getenv().getOrDefault("JAVA_OPTS", "").split("\\s+", -1))
        .filter(option -> !option.isEmpty())
        .forEach(options::add);
    return options;
  }

  /** Returns the command that runs a class in a measuring JVM, with these options last. */
  static List<String> command(List<String> overrides, Class<?> main, String... args) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options());
    command.addAll(overrides);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(args));
    return command;
  }

  /** Returns the part's result. All that its JVM prints goes to standard error. */
  static <T> PartResult<T> measure(ScorecardPart<T> part, Effort effort)
      throws IOException, InterruptedException {
    Path result = Files.createTempFile("scorecard", ".json");
    List<String> command =
        command(
            part.options(),
            ForkedPart.class,
            part.name(),
            String.valueOf(effort.scale()),
            result.toString());
    Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
    Thread killer = new Thread(jvm::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(killer);
    try {
      Thread relay = new Thread(() -> relay(jvm));
      relay.start();
      long seconds = (long) (TIMEOUT_SECONDS * Math.max(1, effort.scale()));
      if (!jvm.waitFor(seconds, TimeUnit.SECONDS)) {
        throw new IOException(part.name() + " did not end within " + seconds + " seconds");
      }
      relay.join();
      if (jvm.exitValue() != 0) {
        throw new IOException(part.name() + " failed, for the reason above");
      }
      return JSON.readValue(
          result.toFile(),
          JSON.getTypeFactory().constructParametricType(PartResult.class, part.type()));
    } finally {
      jvm.destroyForcibly();
      Runtime.getRuntime().removeShutdownHook(killer);
      Files.delete(result);
    }
  }

  private static void relay(Process jvm) {
    jvm.inputReader()
        .lines()
        .filter(line -> !line.startsWith("WARNING: Using incubator modules"))
        .forEach(System.err::println);
  }

  /** Runs in the new JVM. The arguments are the part's name, the scale and the result file. */
  @SuppressWarnings("CatchAndPrintStackTrace") // The trace is the report.
  public static void main(String[] args) {
    int status = 1;
    try {
      Effort effort = new Effort(Double.parseDouble(args[1]));
      Object figures = ScorecardPart.named(args[0]).method().measure(effort);
      JSON.writeValue(Path.of(args[2]).toFile(), new PartResult<>(figures, VectorUse.history()));
      status = 0;
    } catch (Throwable e) {
      e.printStackTrace();
    }
    System.exit(status); // A failure may have left threads behind.
  }
}
