package org.splicesig.replay.traffic;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.WaveTrace;

class IndexedTraceTest {
  @Test
  @EnabledOnOs(OS.LINUX)
  void aFailedPassLeavesNoTemporaryFileOpen() throws IOException {
    Trace waves = WaveTrace.ofMessages(1_000, 100_000, 1); // Too many rows to keep in memory.
    Set<String> before = openTemporaryFiles();
    Set<String> mappedBefore = mappedTemporaryFiles();
    AtomicInteger passes = new AtomicInteger();
    InvocationHandler failsOnThirdPass =
        (proxy, method, arguments) -> {
          if (method.getName().equals("forEach") && passes.incrementAndGet() == 3) {
            assertFalse(mappedBefore.containsAll(mappedTemporaryFiles()));
            throw new IOException("gone");
          }
          return method.invoke(waves, arguments);
        };
    Trace failing =
        (Trace)
            Proxy.newProxyInstance(
                Trace.class.getClassLoader(), new Class<?>[] {Trace.class}, failsOnThirdPass);

    assertThrows(IOException.class, () -> new IndexedTrace(failing, Long.MAX_VALUE));
    assertEquals(before, openTemporaryFiles());
  }

  private static Set<String> mappedTemporaryFiles() throws IOException {
    Set<String> mappings = new HashSet<>(Files.readAllLines(Path.of("/proc/self/maps")));
    mappings.removeIf(line -> !line.matches(".*/splicesig-[0-9]+\\.tmp \\(deleted\\)"));
    return mappings;
  }

  private static Set<String> openTemporaryFiles() throws IOException {
    Set<String> names = new HashSet<>();
    for (File descriptor : Objects.requireNonNull(new File("/proc/self/fd").listFiles())) {
      try {
        names.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (NoSuchFileException e) {
        // It was closed after the listing.
      }
    }
    names.removeIf(name -> !name.matches(".*/splicesig-[0-9]+\\.tmp.*"));
    return names;
  }
}
