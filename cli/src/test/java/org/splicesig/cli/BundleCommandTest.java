package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code bundle pack} and {@code bundle extract}. */
class BundleCommandTest extends BundleFixture {
  /** The commit of release 0.1.0, which knows nothing of bundles. */
  private static final String RELEASE = "8ab5fcd";

  @ParameterizedTest
  @CsvSource({"600, 256, '[256, 256, 88]'", "14000, 1048576, '[14000]'"})
  void packingAndExtractingGiveBackTheSignatures(int lines, String n, String sizes)
      throws Exception {
    String content = numbered(1, lines);
    String signatures = signLines(content, "--context", "c");
    String bundles =
        convert("pack", content, signatures, "--context", "c", "--bundle", n).exits(0).out();
    assertEquals(sizes, sizes(bundles).toString());
    assertTrue(bundles.length() < 30 * lines);
    verifyLines(content, bundles, "--context", "c").exits(0).prints(lines + " valid");
    assertEquals(
        signatures, convert("extract", content, bundles, "--context", "c", "1-").exits(0).out());
  }

  @Test
  void packCopiesBundles() throws Exception {
    String bundle = bundled(numbered(3, 5), 3);
    String mixed = signLines(numbered(1, 2)) + bundle + signLines(numbered(6, 6));
    String packed = convert("pack", numbered(1, 6), mixed).exits(0).prints(bundle).out();
    assertEquals(List.of(2, 3, 1), sizes(packed));
    verifyLines(numbered(1, 6), packed).exits(0);
  }

  @ParameterizedTest
  @CsvSource({"pack, --bundle=4", "extract, 1-"})
  void whatDoesNotMatchIsNamed(String command, String argument) throws IOException {
    String content = numbered(1, 9);
    String proofs = signLines(numbered(1, 6)) + bundled(numbered(7, 9), 3);
    convert(command, content.replace("6", "six"), proofs, argument)
        .fails("the signature of line 6 does not match");
    convert(command, content.replace("8", "eight"), proofs, argument)
        .fails("the bundle of lines 7-9 does not match");
    convert(command, content, proofs, argument, "--context", "c").fails("--context");
    convert(command, "a\n" + content, "junk\n" + proofs, argument).fails("line 1 is malformed");
    convert(command, numbered(1, 8), proofs, argument).fails("has 8 lines, but");
  }

  @Test
  void chosenLinesComeOnceAndInOrder() throws IOException {
    String proofs = bundled(numbered(1, 12), 4) + signLines(numbered(13, 14));
    String content = numbered(1, 14).replace("line 6", "no bundle of a chosen line has this");
    String chosen =
        convert("extract", content, proofs, "14-", "10-11,3", "9-12", "3").exits(0).out();
    verifyLines("line 3\n" + numbered(9, 12) + "line 14\n", chosen).exits(0).prints("6 valid");
    for (String beyond : List.of("15", "13-15", "15-")) {
      convert("extract", content, proofs, beyond).fails("no line 15: the input has 14 lines");
    }
  }

  @Test
  void anExtractedLineIsAFileThatVerifiesAlone() throws IOException {
    List<String> lines = List.of("a\r", "", "x".repeat(300_000), "\0\377", "secret");
    String content = String.join("\n", lines);
    String bundles = bundled(content, 3);
    convert("extract", content, bundles, "--out", path("e"), "1-4").exits(0).prints("4 lines");
    for (int i = 1; i <= 4; i++) {
      assertEquals(lines.get(i - 1), read("e-" + i));
      verify(path("e-" + i)).exits(0);
    }
    assertFalse(Files.exists(dir.resolve("e-5")));
  }

  @Test
  void aFailedExtractionLeavesNoUnsignedLineAndOverwritesNothing() throws IOException {
    String bundle = bundled("a\nb\nc\n", 3);
    convert("extract", "a\nb\nC\n", bundle, "--out", path("e"), "1,2").fails("does not match");
    write("e-2", "mine");
    convert("extract", "a\nb\nc\n", bundle, "--out", path("e"), "1,2").fails("e-2 already exists");
    write("e-3.sig", "mine");
    convert("extract", "a\nb\nc\n", bundle, "--out", path("e"), "3").fails("sig already exists");
    try (Stream<Path> files = Files.list(dir)) {
      assertEquals(2, files.filter(file -> file.getFileName().toString().startsWith("e-")).count());
    }
    assertEquals("minemine", read("e-2") + read("e-3.sig"));
  }

  private static String mailLog() throws IOException {
    Path log = Path.of(System.getProperty("splicesig.testData"), "traces/manufacturing-email.csv");
    assumeTrue(Files.exists(log), "the trace is absent: " + log);
    return Files.readString(log, ISO_8859_1);
  }

  @Test
  void aRealMailLogTakesUnderFourBytesALine() throws IOException {
    String log = mailLog();
    String bundles = bundled(log, 256);
    int bytes = bundles.lines().mapToInt(line -> decode(line).length).sum();
    assertTrue(bytes < 4 * 82_928, bytes + " bytes");
    verifyLines(log, bundles).exits(0).prints("82928 valid, 0 rejected");
    String signatures = convert("extract", log, bundles, "1-").exits(0).out();
    verifyLines(log, signatures).exits(0).prints("82928 valid, 0 rejected");
  }

  @Test
  void extractedLinesVerifyWithTheReleasedPythonVerifier() throws IOException {
    String log = mailLog();
    Processes.require("git");
    Processes.require("python3");
    String checkOut =
        "git -C \"${SPLICESIG%/bin/*}\" archive " + RELEASE + ":examples/python-verifier | tar x";
    assumeTrue(Processes.run(dir, checkOut).status() == 0, "git does not have the release");
    assumeTrue(
        Processes.run(dir, "python3 -c 'import cryptography, Crypto'").status() == 0,
        "the Python verifier's requirements are not installed");

    // The first bundle, both sides of a batch's end, the last bundle and batch, and some others.
    StringBuilder chosen = new StringBuilder("1-257,8192,8193,81920,81921,82680-");
    new Random(1).ints(100, 1, 82_929).forEach(line -> chosen.append(',').append(line));
    String bundles = bundled(log, 256, "--context", "mail");
    convert("extract", log, bundles, "--context", "mail", "--out", path("e"), "" + chosen).exits(0);
    String python = "python3 main.py --key k.pub --context mail ";
    Result result = Processes.run(dir, python + "e-*[0-9]").exits(0);
    assertTrue(result.out().lines().filter(line -> line.endsWith(": valid")).count() > 600);
    write("e-7", read("e-8"));
    Processes.run(dir, python + "e-7").exits(1).prints("mismatch");
  }
}
