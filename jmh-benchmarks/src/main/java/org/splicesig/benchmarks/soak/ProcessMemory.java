package org.splicesig.benchmarks.soak;

import io.netty.util.internal.PlatformDependent;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.DoubleBinaryOperator;

/**
 * A process's memory, in MiB.
 *
 * @param heap what is live after a full collection
 * @param resident zero where the system does not say
 */
record ProcessMemory(double heap, double direct, double resident) {
  private static final double MIB = 1 << 20;

  /** Returns the first, middle or last third of some samples, for 0, 1 or 2. */
  static List<ProcessMemory> third(List<ProcessMemory> samples, int which) {
    return samples.subList(samples.size() * which / 3, samples.size() * (which + 1) / 3);
  }

  /** Returns the least of each size. Work in hand comes and goes, but a leak raises this floor. */
  static ProcessMemory least(List<ProcessMemory> samples) {
    return combine(samples, Math::min);
  }

  static ProcessMemory most(List<ProcessMemory> samples) {
    return combine(samples, Math::max);
  }

  private static ProcessMemory combine(List<ProcessMemory> samples, DoubleBinaryOperator pick) {
    return samples.stream()
        .reduce(
            (a, b) ->
                new ProcessMemory(
                    pick.applyAsDouble(a.heap, b.heap),
                    pick.applyAsDouble(a.direct, b.direct),
                    pick.applyAsDouble(a.resident, b.resident)))
        .orElseThrow();
  }

  /** Collects this process's garbage, and measures it. */
  static ProcessMemory measure() throws IOException {
    System.gc();
    // As the collection left it, since other threads are allocating again.
    long heap =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .mapToLong(pool -> pool.getCollectionUsage().getUsed())
            .sum();
    // Not the sum: Java 17 counts Netty's buffers too, while Java 25 does not see them.
    long direct =
        Math.max(
            PlatformDependent.usedDirectMemory(),
            ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum());
    Path status = Path.of("/proc/self/status");
    long residentKib =
        (Files.exists(status) ? Files.readAllLines(status) : List.<String>of())
            .stream()
                .filter(line -> line.startsWith("VmRSS:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    return new ProcessMemory(heap / MIB, direct / MIB, residentKib / 1024.0);
  }
}
