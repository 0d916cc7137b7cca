package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.trace.TraceOptions;
import picocli.CommandLine;

class TraceSummaryTest extends CommandFixture {
  private static final String TRACE =
      "time,sender,conversation,size\n0.000,a,r,10\n0.500,a,r,20\n3.001,a,r,30\n9.250,b,r,40\n";

  private Result summary(String... args) {
    return run(join(args, "trace", "summary"));
  }

  @Test
  void showsTheUnderstandingAndTheFigures() throws IOException {
    summary(write("t.csv", TRACE))
        .exits(0)
        .prints("comma-separated, header on line 1")
        .prints("time: 'time', seconds from a start")
        .prints("recipient: none")
        .prints("span             9.25 s")
        .prints("resolution       1 ms")
        .prints("25.0% within 1 s, 50.0% within 5 s");
  }

  @Test
  void printsJsonForFilesAndStandardInputTogether() throws IOException {
    pipe("{\"ts\": 20, \"user\": \"c\"}");
    JsonNode json = summary("--json", write("t.csv", TRACE), "-").exits(0).json();
    assertEquals(5, json.get("messages").intValue());
    assertEquals(3, json.get("senders").intValue());
    assertEquals(20, json.get("span_seconds").intValue());
    assertEquals(100, json.get("bytes").intValue());
    assertTrue(json.get("first").isNull());
  }

  @Test
  void flagsSettleEverything() throws IOException {
    String file = write("t", "x~\351~1/2/2010 1:00~r~1.000~y\nx~\350~oops~r~5~y\n");
    String flags =
        "--json --delimiter ~ --no-header --encoding latin1 --time 3 --sender 2 --recipient 6"
            + " --conversation 4 --size 5 --event 1 --date-order dmy --zone +01:00"
            + " --decimal-mark comma --skip-bad-rows";
    JsonNode json = summary(join(flags.split(" "), file)).exits(0).json();
    assertEquals("2010-02-01T00:00:00Z", json.get("first").textValue());
    assertEquals(1000, json.get("bytes").intValue());
    assertEquals(2, json.get("users").intValue());
    assertEquals(1, json.get("skipped_rows").intValue());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--json | no trace was named",
        "absent.csv | cannot read absent.csv",
        "- - | named twice",
        "- | standard input: it has no rows",
        "--zone Mars - | --zone cannot be",
        "--encoding x - | --encoding cannot be",
        "--delimiter ab - | --delimiter cannot be",
        "--time-format bogus - | splicesig: --time-format"
      })
  void mistakesAreNamed(String arguments, String error) {
    assertEquals("", summary(arguments.split(" ")).fails(error).out());
  }

  @Test
  void aTracesTextCannotDriveTheTerminal() throws IOException {
    String out = summary(write("t", "time,\033[2Jx\n1,a\n")).exits(0).prints("[2Jx").out();
    String err = summary(write("t", "time\n1\n\033[2J\n")).fails("line 3").err();
    assertFalse((out + err).contains("\033"));
  }

  @Test
  void readingFlagsNeedATrace() throws CommandException {
    CommandLine.populateCommand(new Host(), "--other").options.check();
    CommandLine.populateCommand(new Host(), "--no-header", "file").options.check();
    for (String flag : new String[] {"--no-header", "--skip-bad-rows", "--time=1"}) {
      TraceOptions options = CommandLine.populateCommand(new Host(), flag).options;
      assertThrows(CommandException.class, options::check);
    }
  }

  static final class Host {
    @CommandLine.Mixin TraceOptions options = new TraceOptions();

    @CommandLine.Option(names = "--other")
    boolean other;
  }
}
