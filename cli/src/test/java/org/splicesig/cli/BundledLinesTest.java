package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.StandaloneVerifier;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.TrustStore;

/** {@code sign --bundle}, and {@code verify} and {@code inspect} of what it prints. */
@Timeout(50) // Less than a batch lingers, if the command waits for one that it has not filled.
class BundledLinesTest extends BundleFixture {
  @Test
  void eachLineIsItsExactBytes() throws Exception {
    List<String> lines = List.of(BOM + "a", "", " b \r", "\0\377", "x".repeat(400_000), "", "end");
    String content = String.join("\n", lines);
    String bundle = bundled(content, 7, "--context", "audit");
    MessageList messages =
        MessageList.of(lines.stream().map(line -> line.getBytes(ISO_8859_1)).toList());
    StandaloneVerifier alone =
        new StandaloneVerifier(new TrustStore().add("k", KeyFiles.readVerifyingKey(Path.of(pub))));
    assertEquals(7, alone.verifyBundle("k", messages.withContext("audit"), decode(bundle)).size());
    assertEquals(
        "{\"valid\": 7, \"rejected\": [], \"public_key_checks\": 1}\n",
        verifyLines(content, bundle, "--context", "audit", "--json").exits(0).out());
    verifyLines(content, bundle).exits(1).prints("lines 1-7: REJECTED (mismatch)");
    assertEquals("", bundled("", 7));
  }

  @ParameterizedTest
  @CsvSource({
    "spliced, 3, 1, '[1, 1, 1]'",
    "spliced, 10, 4, '[4, 4, 2]'",
    "spliced, 20300, 10000, '[10000, 10000, 300]'",
    "spliced, 16384, 1048576, '[16384]'",
    "merkle, 16400, 8191, '[8191, 8191, 18]'",
    "simple, 1300, 1200, '[1200, 100]'"
  })
  void eachBundleCoversNLines(String mode, int lines, int n, String sizes) throws Exception {
    String content = numbered(1, lines);
    String bundles = bundled(content, n, "--mode", mode);
    assertEquals(sizes, sizes(bundles).toString());
    verifyLines(content, bundles).exits(0).prints(lines + " valid, 0 rejected");
  }

  @ParameterizedTest
  @CsvSource({"deferred, 1", "strict, 3"})
  void bundlesShareBatches(String policy, int checks) throws IOException {
    String content = numbered(1, 20_000);
    JsonNode result =
        verifyLines(content, bundled(content, 256), "--policy", policy, "--json").json();
    assertEquals(checks, result.get("public_key_checks").asInt());
  }

  /** In simple mode a piece has 32 lines, so that pause comes just after a full one. */
  @ParameterizedTest
  @CsvSource({"spliced, 3", "simple, 32"})
  void aPauseEndsABundle(String mode, int lines) throws Exception {
    Pipe input = Pipe.open();
    Pipe output = Pipe.open();
    stdin = Channels.newInputStream(input.source());
    String[] args = {"sign", "--key", key, "--mode", mode, "--lines", "-", "--bundle", "1000"};
    CompletableFuture<Result> signing =
        CompletableFuture.supplyAsync(
            () -> runInto(Channels.newOutputStream(output.sink()), args),
            task -> new Thread(task).start());
    String bundles;
    try (BufferedReader printed = new BufferedReader(Channels.newReader(output.source(), UTF_8))) {
      try (OutputStream pipe = Channels.newOutputStream(input.sink())) {
        pipe.write((numbered(1, lines) + "half a").getBytes(UTF_8));
        bundles = printed.readLine() + "\n";
        pipe.write(" line\n".getBytes(UTF_8));
      }
      bundles += printed.readLine();
      signing.get(30, SECONDS).exits(0);
    }
    assertEquals(List.of(lines, 1), sizes(bundles));
    verifyLines(numbered(1, lines) + "half a line", bundles).exits(0);
  }

  @Test
  void linesReadBeforeAFailureAreStillSigned() throws IOException {
    InputStream broken = InputStream.nullInputStream();
    broken.close();
    stdin = new SequenceInputStream(new ByteArrayInputStream("a\nb\npart".getBytes(UTF_8)), broken);
    Result result = sign("--lines", "-", "--bundle", "9").fails("cannot read standard input");
    verifyLines("a\nb\n", result.out()).exits(0);
    assertEquals("", sign("--json", "--bundle", "9", "--lines", path("no")).fails("no such").out());
  }

  @Test
  void bundlesAsJson() throws IOException {
    JsonNode result =
        sign("--json", "--bundle", "2", "--lines", write("log", numbered(1, 5))).exits(0).json();
    assertEquals(5, result.get("signed").asInt());
    assertEquals(3, result.at("/bundles/1/first_line").asInt());
    assertEquals(4, result.at("/bundles/1/last_line").asInt());
    verifyLines(numbered(3, 4), result.at("/bundles/1/bundle").asText()).exits(0);
  }

  @Test
  void everyLineOfARejectedBundleHasItsReason() throws Exception {
    String proofs =
        signLines(numbered(1, 1))
            + bundled(numbered(2, 5), 2)
            + "junk\n"
            + withBadSeal(bundled(numbered(7, 8), 2))
            + signLines(numbered(9, 9));
    run("keygen", "--out", path("other"));
    key = path("other.key");
    proofs += bundled(numbered(10, 11), 2);
    String content = numbered(1, 11).replace("line 5", "line five");
    Result result = verifyLines(content, proofs, "--json").exits(1);
    assertEquals(
        "[{'line':4,'reason':'mismatch'},{'line':5,'reason':'mismatch'},"
            + "{'line':6,'reason':'malformed'},"
            + "{'line':7,'reason':'bad-seal'},{'line':8,'reason':'bad-seal'},"
            + "{'line':10,'reason':'unknown-key'},{'line':11,'reason':'unknown-key'}]",
        result.rejected());
    assertEquals(4, result.json().get("valid").asInt());
    verifyLines(content, proofs)
        .prints("lines 4-5: REJECTED (mismatch): a line or the --context is not what was signed")
        .prints("lines 10-11: REJECTED (unknown-key): the bundle names another key");
  }

  @Test
  void aBundleThatCannotGiveItsCountIsAnError() throws IOException {
    String content = numbered(1, 8);
    String first = bundled(numbered(1, 4), 4);
    String second = bundled(numbered(5, 8), 4);
    byte[] later = decode(second);
    later[4] = 2;
    for (String broken :
        List.of(
            second.substring(0, 200),
            second.substring(0, 201),
            second.substring(0, 90) + "!" + second.substring(91),
            second.replaceAll(".{76}", "$0\n"),
            second.strip() + "A".repeat(300_000) + "!",
            encode(later))) {
      Result result = verifyLines(content, first + broken, "--json");
      assertEquals("", result.fails("how many lines the bundle on line 2 of").out());
    }
    verifyLines(content, first + encode(later)).fails("later release");
    verifyLines(content, (first + second).replace('\n', '\r')).fails("CR alone");
    verifyLines(content, first + "V" + second.substring(1))
        .fails("covers 5")
        .warns("Line 2 of " + path("sigs") + " is neither");
    verifyLines(numbered(1, 6), first + second).fails("has 6 lines, but").warns("covers 8");
    verifyLines(numbered(1, 9), first + second).fails("has 9 lines, but").warns("covers 8");
  }

  @Test
  void aClaimedCountIsNotTrusted() throws IOException {
    byte[] bundle = decode(bundled("a\n", 1, "--mode", "merkle"));
    int leafCountAt = bundle.length - 22;
    ByteBuffer.wrap(bundle).putInt(batchSizeAt(bundle), 1 << 20).putInt(leafCountAt, 1 << 20);
    verifyLines("a\n", encode(bundle).repeat(5000)).fails("1 line, but").warns("covers 5242880000");
  }

  /** A plain head ends with the batch's size and then its root. */
  private static int batchSizeAt(byte[] bundle) {
    int at = 9 + 61 - 32 - 4;
    assertEquals(1, ByteBuffer.wrap(bundle).getInt(at));
    return at;
  }

  /** The longer bundle, in simple mode, does not fit the reader's buffer. */
  @ParameterizedTest
  @ValueSource(ints = {3, 900})
  void bundlesSurviveTheWaysOfSavingThem(int lines) throws IOException {
    String content = numbered(1, lines);
    String bundle = bundled(content, lines, "--mode", "simple");
    String windows = " " + bundle.replace("\n", " \r\n");
    verifyLines(content + content, BOM + windows + BOM + windows + "\r\n").exits(0);
    verifyLines(content, new String(windows.getBytes(UTF_16), ISO_8859_1)).exits(0);
    verifyLines(content, bundle.replaceAll("[=\n]", "")).exits(0);
    verifyLines(content, new String(decode(bundle), ISO_8859_1)).exits(0);
    verifyLines(content + content, (bundle + bundle).replace('\n', '\r')).fails("CR alone");
  }

  /** The wider lines are too many to hold until the verdict. */
  @ParameterizedTest
  @ValueSource(ints = {1, 100_000})
  void changedLineEndsAreExplained(int width) throws IOException {
    String lf = "a\n\n" + ("w".repeat(width) + "\n").repeat(90) + "x".repeat(300_000) + "\nb\nend";
    String crlf = lf.replace("\n", "\r\n");
    String ofLf = bundled(lf, 100);
    verifyLines(crlf, ofLf)
        .exits(1)
        .prints("lines 1-95: REJECTED (mismatch): only the line ends changed, from LF to CRLF")
        .prints("(0 public-key checks)");
    verifyLines(lf, bundled(crlf, 100), "--json").warns("95 lines").warns("from CRLF to LF");
    verifyLines(BOM + lf, ofLf).exits(1).prints("only a byte-order");
    verifyLines(BOM + crlf, ofLf).exits(1).prints("changed, and a byte-order mark");
    assertFalse(verifyLines(crlf + "!", ofLf).exits(1).out().contains("line ends"));
  }

  @Test
  void lineEndsAreNotBlamedUnlessTheOriginalVerifies() throws Exception {
    String forged = withBadSeal(bundled("a\nb\n", 2));
    assertFalse(verifyLines("a\r\nb\r\n", forged).exits(1).out().contains("line ends"));
  }

  @Test
  void aBundleIsNotAFilesSignature() throws IOException {
    String file = write("a", "text");
    String bundle = bundled("text", 1);
    String raw = new String(decode(bundle), ISO_8859_1);
    for (String content : List.of(bundle, raw, BOM + bundle.repeat(2000))) {
      write("a.sig", content);
      verify(file).exits(2).warns("a.sig holds a bundle").warns("--lines");
      sign(file).fails("was kept: it holds a bundle");
      assertEquals(content, read("a.sig"));
    }
  }

  @Test
  void inspectShowsEachPart() throws IOException {
    String proofs = write("p", signLines("a\n") + bundled(numbered(1, 8200), 9000));
    JsonNode bundle = run("inspect", "--json", proofs).exits(0).json().at("/signatures/1");
    assertEquals("bundle", bundle.get("type").asText());
    assertEquals(8200, bundle.get("messages").asInt());
    assertEquals(2, bundle.get("first_message").asInt());
    assertEquals(1, bundle.at("/parts/1/history_index").asInt());
    assertEquals(
        "[{\"first_leaf\":0,\"leaves\":8,\"seeded\":true}]",
        bundle.at("/parts/1/spans").toString());
    run("inspect", proofs).exits(0).prints("part 2 of 2:").prints("8192 from leaf 0 (seeded)");
  }

  @Test
  void inspectTakesLongRawAndBrokenBundles() throws IOException {
    String bundle = bundled(numbered(1, 2000), 2000, "--mode", "simple");
    for (String content : List.of(bundle, new String(decode(bundle), ISO_8859_1))) {
      run("inspect", write("p", content)).exits(0).prints("part 2000 of 2000:");
    }
    Result broken = run("inspect", write("p", bundle.substring(0, 400))).fails("no readable");
    assertTrue(broken.out().contains("the bundle is cut short"), broken.out());
  }

  private static String withBadSeal(String base64) throws Exception {
    byte[] bundle = decode(base64);
    String seal = new String(Bundle.parse(bundle).parts().get(0).seal(), ISO_8859_1);
    bundle[new String(bundle, ISO_8859_1).indexOf(seal) + 40] ^= 1;
    return encode(bundle);
  }
}
