package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

class GenerateTest extends CommandFixture {
  private Result generate(String... args) {
    return run(join(args, "trace", "generate"));
  }

  @Test
  void defaultsToAThousandUsersForTenMinutes() {
    String csv = generate().exits(0).prints("time,sender,conversation,size\n0.000,u").out();
    assertEquals(csv, generate("--users", "1000", "--duration", "10m", "--seed", "1").out());
    assertNotEquals(csv, generate("--seed", "2").exits(0).out());
  }

  @Test
  void writesExactlySoManyRowsToAnyDestination() throws IOException {
    String csv = generate("--messages", "20000").exits(0).out();
    assertEquals(20_001, csv.lines().count());
    generate("--messages", "20000", "--out", path("t.csv")).exits(0).warns("20,000 messages");
    assertEquals(csv, read("t.csv"));
    generate("--messages", "20000", "--out", path("t.csv.gz")).exits(0);
    try (InputStream in = new GZIPInputStream(Files.newInputStream(dir.resolve("t.csv.gz")))) {
      assertEquals(csv, new String(in.readAllBytes(), US_ASCII));
    }
  }

  @Test
  void neverOverwrites() throws IOException {
    generate("--out", write("t.csv", "mine")).fails("already exists");
    assertEquals("mine", read("t.csv"));
  }

  @Test
  void namesWhatIsWrong() {
    generate("--users", "0").fails("--users must be from 1 to 5,000,000");
    generate("--duration", "0").fails("--duration must be more than 0");
    generate("--messages", "0").fails("--messages must be from 1 to");
    generate("--messages", "5", "--duration", "1m").fails("--messages and --duration");
    generate("--out", "").fails("--out needs a file's name");
    generate("--out", path("absent/t.csv")).fails("no such file or directory");
  }
}
