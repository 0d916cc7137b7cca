package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No command of the witness and threshold groups writes over a file, or leaves half of its own. */
class GroupOverwriteTest extends GroupFixture {
  /** A word that starts with @ is a file in the test's directory. */
  private Result runLine(String line) {
    return run(
        Stream.of(line.split(" "))
            .map(word -> word.startsWith("@") ? path(word.substring(1)) : word)
            .toArray(String[]::new));
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(dir)) {
      return files.sorted().toList();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "witness keygen --name x --out @x | x.key x.member",
        "witness roster --out @x @group.roster | x",
        "witness init --roster @group.roster @x | x",
        "threshold identity --name x --coordinator --out @x | x.key x.member",
        "threshold roster --threshold 2 --out @x @a.member @b.member @c.member | x",
        "threshold keygen --key @a.key --roster @t.roster | t.pub a.share a.bans a.checks a.journal",
        "threshold keygen --threshold 2 --parties 2 --out @x | x"
      })
  void aFileInTheWayIsKept(String command, String outputs) throws IOException {
    makeGroup(1, 2);
    runLine("threshold identity --name a --out @a --address 127.0.0.1:" + Replica.freePort())
        .exits(0);
    runLine("threshold identity --name b --out @b --address 127.0.0.1:" + Replica.freePort())
        .exits(0);
    runLine("threshold identity --name c --out @c --coordinator").exits(0);
    runLine("threshold roster --threshold 2 --out @t.roster @a.member @b.member @c.member")
        .exits(0);
    for (String output : outputs.split(" ", -1)) {
      write(output, "precious");
      List<Path> before = files();
      runLine(command).fails(output + " already exists");
      assertEquals("precious", read(output));
      assertEquals(before, files());
      Files.delete(dir.resolve(output));
    }
  }
}
