package org.splicesig.cli.io;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutOfMemoryHintTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          Java heap space | 24 | -Xmx256m.
          Java heap space | 247 | -Xmx512m.
          | 256 | -Xmx512m.
          GC overhead limit exceeded | 4096 | -Xmx8192m.
          Cannot reserve 9 bytes of direct buffer memory (allocated: 8, limit: 268435456) | 24 | MaxDirectMemorySize=512m.
          failed to allocate 9 byte(s) of direct memory (used: 8, max: 536870912) | 24 | MaxDirectMemorySize=1024m.
          Metaspace | 24 | or in the system.
          """)
  void itAdvisesMoreOfWhatRanOut(String message, long heapMebibytes, String ending) {
    String remedy = CommandException.outOfMemory(message, heapMebibytes << 20).remedy();
    assertTrue(remedy.endsWith(ending), remedy);
  }
}
