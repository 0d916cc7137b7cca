package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.Message;
import org.splicesig.SignatureInfo;
import org.splicesig.StandaloneVerifier;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.TrustStore;

class LinesTest extends CommandFixture {
  @Test
  void eachLineIsItsExactBytes() throws Exception {
    List<String> lines = List.of(BOM + "a", "", " b \r", "\0\377", "x".repeat(400_000), "", "end");
    String content = String.join("\n", lines);
    String signatures = signLines(content, "--context", "audit");
    StandaloneVerifier alone =
        new StandaloneVerifier(new TrustStore().add("k", KeyFiles.readVerifyingKey(Path.of(pub))));
    List<String> each = signatures.lines().toList();
    assertEquals(lines.size(), each.size());
    for (int i = 0; i < lines.size(); i++) {
      Message line = Message.of(lines.get(i).getBytes(ISO_8859_1)).withContext("audit");
      assertEquals("k", alone.verify("k", line, Base64.getDecoder().decode(each.get(i))).signer());
    }
    assertEquals(
        "{\"valid\": 7, \"rejected\": [], \"public_key_checks\": 1}\n",
        verifyLines(content + "\n", signatures, "--context", "audit", "--json").exits(0).out());
    verifyLines(content, signatures).exits(1).prints("lines 1-7: REJECTED (mismatch)");
  }

  @Test
  void anEmptyFileHasNoLinesAndIsNeverValid() throws IOException {
    assertEquals("", signLines(""));
    for (String blank : List.of("", "\r\n\n", BOM)) {
      assertEquals("", verifyLines("", blank).fails("nothing was verified").out());
    }
    assertEquals("", verifyLines("", "", "--json").fails("nothing was verified").out());
    assertEquals(1, signLines("\n").lines().count());
  }

  @ParameterizedTest
  @CsvSource({
    "spliced, deferred, 1",
    "spliced, strict, 3",
    "merkle, deferred, 3",
    "merkle, eager, 3"
  })
  void batchesAreFull(String mode, String policy, int checks) throws IOException {
    String content = "line\n".repeat(20_000);
    String signatures = signLines(content, "--mode", mode);
    JsonNode result = verifyLines(content, signatures, "--policy", policy, "--json").json();
    assertEquals(20_000, result.get("valid").asInt());
    assertEquals(checks, result.get("public_key_checks").asInt());
  }

  @Test
  void simpleModeSealsEachLine() throws IOException {
    String content = "line\n".repeat(100);
    verifyLines(content, signLines(content, "--mode", "simple"))
        .exits(0)
        .prints("100 valid, 0 rejected (100 public-key checks)");
  }

  @Test
  void rejectionsComeInLineOrderWithTheirReasons() throws Exception {
    List<String> signatures = new ArrayList<>(signLines("a\n".repeat(8)).lines().toList());
    signatures.set(0, withBadSeal(signatures.get(0)));
    signatures.set(2, "not base64!");
    signatures.set(3, "");
    signatures.set(4, "A".repeat(500_000));
    run("keygen", "--out", path("other"));
    key = path("other.key");
    signatures.set(6, signLines("a").strip());
    Result result =
        verifyLines("a\nb\n" + "a\n".repeat(6), String.join("\n", signatures), "--json");
    assertEquals(
        "[{'line':1,'reason':'bad-seal'},{'line':2,'reason':'mismatch'},"
            + "{'line':3,'reason':'malformed'},{'line':4,'reason':'malformed'},"
            + "{'line':5,'reason':'malformed'},{'line':7,'reason':'unknown-key'}]",
        result.exits(1).rejected());
    assertEquals(2, result.json().get("valid").asInt());
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void signaturesSurviveWindows(String encoding) throws IOException {
    String text = signLines("a\nb\n").replace("\n", "\r\n") + "\r\n";
    Charset charset = Charset.forName(encoding);
    verifyLines("a\nb\n", new String(("\ufeff" + text).getBytes(charset), ISO_8859_1))
        .exits(0)
        .prints("2 valid");
    var unmarked = verifyLines("a\nb\n", new String(text.getBytes(charset), ISO_8859_1));
    if (encoding.equals("UTF-8")) {
      unmarked.exits(0).prints("2 valid");
    } else {
      unmarked.fails("UTF-16 with no byte-order mark");
    }
  }

  @Test
  void unequalCountsGiveBothAndNoResult() throws IOException {
    String signatures = signLines("a\nb\nc\n");
    verifyLines("a\n", signatures).fails("has 1 line, but").warns("has 3 signatures");
    Result result = verifyLines("a\nb\nc\nd\ne", signatures, "--json");
    assertEquals("", result.fails("has 5 lines, but").warns("has 3 signatures").out());
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 2000})
  void signaturesWithOnlyCarriageReturnsAreExplained(int lines) throws IOException {
    String content = "a\n".repeat(lines);
    String signatures = signLines(content);
    verifyLines(content, signatures.replace('\n', '\r')).fails("end with CR alone");
    verifyLines("a\n", signatures.replace("\n", "\r\n")).fails("Each line needs one");
  }

  @Test
  void changedLineEndsAreRejectedAndExplained() throws IOException {
    String lf = "a\n\n" + "x".repeat(300_000) + "\n";
    String crlf = lf.replace("\n", "\r\n");
    verifyLines(crlf, signLines(lf))
        .exits(1)
        .prints("lines 1-3: REJECTED (mismatch): only the line ends changed, from LF to CRLF")
        .prints("(0 public-key checks)");
    verifyLines(lf, signLines(crlf), "--json").exits(1).warns("3 lines").warns("from CRLF to LF");
    verifyLines(BOM + lf, signLines(lf)).exits(1).prints("line 1: ").prints("only a byte-order");
    verifyLines(BOM + crlf, signLines(lf)).exits(1).prints("changed, and a byte-order mark");
  }

  @Test
  void lineEndsAreNotBlamedUnlessTheOriginalVerifies() throws Exception {
    String signature = signLines("a\n").strip();
    assertFalse(verifyLines("b\r\n", signature).exits(1).out().contains("line ends"));
    assertFalse(verifyLines("a\r\n", withBadSeal(signature)).exits(1).out().contains("line ends"));
  }

  @Test
  void eitherInputMayBeStandardInputButNotBoth() throws IOException {
    pipe("a\nb\n");
    String signatures = sign("--lines", "-").exits(0).out();
    pipe(signatures);
    verify("--lines", write("log", "a\nb\n"), "--signatures", "-").exits(0);
    pipe("a\nb\n");
    verify("--lines", "-", "--signatures", write("sigs", signatures)).exits(0);
    verify("--lines", "-", "--signatures", "-").fails("named twice");
  }

  @Test
  void signaturesAsJson() throws IOException {
    JsonNode result = sign("--json", "--lines", write("log", "a\nb\n")).exits(0).json();
    assertEquals(2, result.get("signed").asInt());
    assertEquals(2, result.at("/signatures/1/line").asInt());
    verifyLines("b", result.at("/signatures/1/signature").asText()).exits(0);
  }

  @Test
  void linesReadBeforeAFailureAreStillSigned() throws IOException {
    stdin =
        new SequenceInputStream(
            new ByteArrayInputStream("a\nb\npartial".getBytes(UTF_8)),
            new InputStream() {
              @Override
              public int read() throws IOException {
                throw new IOException("Input/output error");
              }

              @Override
              public int read(byte[] buffer, int offset, int length) throws IOException {
                return read();
              }
            });
    String signatures = sign("--lines", "-").fails("cannot read standard input").out();
    verifyLines("a\nb\n", signatures).exits(0);
  }

  @Test
  void realMailLog() throws IOException {
    Path log = Path.of(System.getProperty("splicesig.testData"), "traces/manufacturing-email.csv");
    assumeTrue(Files.exists(log), "the trace is absent: " + log);
    Path signatures = dir.resolve("mail.sigs");
    try (OutputStream out = Files.newOutputStream(signatures)) {
      runInto(out, "sign", "--key", key, "--lines", log.toString()).exits(0);
    }
    String[] options = {"--signatures", signatures.toString(), "--json"};
    for (String policy : List.of("deferred", "eager", "strict")) {
      JsonNode result =
          verify(join(options, "--policy", policy, "--lines", log.toString())).exits(0).json();
      assertEquals(82_928, result.get("valid").asInt());
      assertTrue(result.get("public_key_checks").asInt() <= 20, result.toString());
    }
    String[] lines = Files.readString(log, ISO_8859_1).split("\n", -1);
    lines[41_999] = "9" + lines[41_999];
    pipe(String.join("\n", lines));
    Result changed = verify(join(options, "--lines", "-")).exits(1);
    assertEquals("[{'line':42000,'reason':'mismatch'}]", changed.rejected());
    assertEquals(82_927, changed.json().get("valid").asInt());
  }

  private static String withBadSeal(String base64) throws Exception {
    byte[] signature = Base64.getDecoder().decode(base64);
    String seal = new String(SignatureInfo.parse(signature).seal(), ISO_8859_1);
    signature[new String(signature, ISO_8859_1).indexOf(seal) + 40] ^= 1;
    return Base64.getEncoder().encodeToString(signature);
  }
}
