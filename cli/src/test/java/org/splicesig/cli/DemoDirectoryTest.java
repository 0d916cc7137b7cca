package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.cli.io.DemoDirectory;

class DemoDirectoryTest {
  static final class ClosesWhileExiting {
    private ClosesWhileExiting() {}

    public static void main(String[] args) throws IOException {
      DemoDirectory directory = new DemoDirectory("test");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> close(directory)));
    }

    private static void close(DemoDirectory directory) {
      try {
        directory.close();
        System.out.println("closed");
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Test
  void closingDuringAnExitSucceedsAndLeavesNothing(@TempDir Path dir) throws IOException {
    Path temporary = Files.createDirectory(dir.resolve("tmp"));
    String script =
        "\"$JAVA_HOME/bin/java\" -Djava.io.tmpdir=tmp -cp '%s' '%s'"
            .formatted(System.getProperty("java.class.path"), ClosesWhileExiting.class.getName());
    Processes.run(dir, script).exits(0).prints("closed");
    try (Stream<Path> left = Files.list(temporary)) {
      assertEquals(List.of(), left.toList());
    }
  }
}
