package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Runs shell scripts, in which {@code $SPLICESIG} is this checkout's launcher. */
final class Processes {
  static final Path LAUNCHER = Path.of(System.getProperty("splicesig.root"), "bin", "splicesig");

  private Processes() {}

  static void require(String program) {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(directory -> Files.isExecutable(Path.of(directory, program))),
        program + " is not installed");
  }

  static ProcessBuilder shell(Path directory, String script) {
    require("bash");
    ProcessBuilder shell = new ProcessBuilder("bash", "-o", "pipefail", "-c", script);
    shell.environment().keySet().removeIf(name -> name.matches("_?(JDK_)?JAVA_.*OPT.*"));
    shell.environment().put("SPLICESIG", LAUNCHER.toString());
    shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
    return shell.directory(directory.toFile());
  }

  static Result run(Path directory, String script) throws IOException {
    File errors = directory.resolve("stderr").toFile();
    Process process = shell(directory, script).redirectError(errors).start();
    process.getOutputStream().close();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    int status = process.onExit().join().exitValue();
    return new Result(status, out, new String(Files.readAllBytes(errors.toPath()), UTF_8));
  }
}
