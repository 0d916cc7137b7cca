package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.SignatureInfo;

class FilesTest extends CommandFixture {
  @Test
  void filesShareABatchAndSuccessSaysWhichKeyAndWhen() throws Exception {
    String[] files = {write("a", "one"), write("b c", ""), write("@d", "\0".repeat(200_000))};
    sign(files).exits(0).prints("Wrote 3 .sig files");
    assertTrue(read("a.sig").matches("[A-Za-z0-9+/]+=*\n"));
    SignatureInfo info = SignatureInfo.parse(Base64.getDecoder().decode(read("a.sig").strip()));
    verify(files)
        .exits(0)
        .prints("3 files signed by key " + info.keyId() + " at " + info.head().time())
        .prints("3 valid, 0 rejected (1 public-key check)");
  }

  @Test
  void aChangedFileIsRejectedUntilSignedAgain() throws IOException {
    String[] files = {write("a", "one"), write("b", "two")};
    sign(files).exits(0);
    write("b", "Two");
    assertEquals(
        "[{'file':'" + files[1] + "','reason':'mismatch'}]",
        verify(join(files, "--json")).exits(1).rejected());
    sign(files[1]).exits(0);
    verify(files).exits(0);
  }

  @Test
  void anUnreadableFileLosesNoOtherResult() throws IOException {
    String[] files = {write("a", "one"), path("absent"), write("b", "two")};
    sign(files).fails("absent: no such file").prints("Wrote 2");
    write("b", "changed");
    Result result = verify(join(files, "--json")).fails("absent: no such file");
    assertEquals(1, result.json().get("valid").asInt());
    assertEquals(files[2], result.json().at("/rejected/0/file").asText());
    assertEquals(files[1], result.json().at("/errors/0/file").asText());
    verify(write("unsigned", "")).fails("unsigned.sig: no such file");
    sign(dir.toString()).fails("is a directory");
  }

  @Test
  void aSignatureThatCannotBeWrittenLeavesNoDraft() throws IOException {
    Files.createDirectories(dir.resolve("a.sig/inside"));
    sign("--replace", write("a", "one"), write("b", "two")).fails("cannot write " + path("a.sig"));
    verify(path("b")).exits(0);
    try (Stream<Path> left = Files.list(dir)) {
      assertEquals(
          List.of(), left.filter(f -> f.getFileName().toString().startsWith(".")).toList());
    }
  }

  @Test
  void aWildcardMayIncludeTheSignatures() throws IOException {
    sign(write("a", "one")).exits(0);
    sign(path("a"), path("a.sig")).exits(0).warns("1 .sig file");
    assertFalse(Files.exists(dir.resolve("a.sig.sig")));
    verify(path("a"), path("a.sig")).exits(0).prints("1 valid");
  }

  @Test
  void standardInputIsSignedToStandardOutput() throws IOException {
    pipe("body\n");
    String signature = write("s", sign("-").exits(0).out());
    pipe("body\n");
    verify("--signature", signature, "-").exits(0);
    pipe(read("s"));
    verify("--signatures", "-", write("a", "body\n")).exits(0);
    verify("-").fails("--signature");
  }

  @Test
  void aSignatureMayBeRawOrWrapped() throws IOException {
    sign(write("a", "one")).exits(0);
    byte[] raw = Base64.getDecoder().decode(read("a.sig").strip());
    String wrapped = Base64.getMimeEncoder().encodeToString(raw);
    String wide = new String(wrapped.getBytes(Charset.forName("UTF-16")), ISO_8859_1);
    for (String form : List.of(new String(raw, ISO_8859_1), wrapped, BOM + wrapped, wide)) {
      write("a.sig", form);
      verify(path("a")).exits(0);
      run("inspect", path("a.sig")).exits(0).prints("signature bytes:   " + raw.length);
    }
    write("a.sig", new String(wrapped.getBytes(Charset.forName("UTF-16LE")), ISO_8859_1));
    verify(path("a")).exits(2).warns("UTF-16 with no byte-order mark");
    for (String junk : List.of("", "junk!", wrapped.substring(0, 100), "A".repeat(1 << 20))) {
      write("a.sig", junk);
      verify(path("a")).exits(1).prints("(malformed)");
      run("inspect", path("a.sig")).fails("holds no readable signature");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "a/b/, a</b</, from LF to CRLF",
    "a<b</, a<b/, from CRLF to LF",
    "a/b, a/b/, final newline was added",
    "a</b</, a</b, final newline was removed",
    "a/b/, *a/b/, only a byte-order mark",
    "a/b/, *a</b</, and a byte-order mark",
    "a/b/, a</c</, is not what was signed"
  })
  void changesToTextAreExplained(String signed, String found, String hint) throws IOException {
    sign(write("a", spelled(signed))).exits(0);
    verify(write("a", spelled(found))).exits(1).prints(hint).prints("(0 public-key checks)");
    pipe(spelled(found));
    verify("--signature", path("a.sig"), "-").exits(1).prints(hint);
  }

  @Test
  void aLineEndMayStraddleTwoReads() throws IOException {
    String lf = "a\n".repeat(100_000);
    sign(write("a", lf)).exits(0);
    verify(write("a", lf.replace("\n", "\r\n"))).exits(1).prints("from LF to CRLF");
  }

  @Test
  void anyOfSeveralKeysWillDo() throws IOException {
    sign(write("old", "one")).exits(0);
    run("keygen", "--out", path("next")).exits(0);
    run("sign", "--key", path("next.key"), write("new", "two")).exits(0);
    verify(path("old"), path("new")).exits(1).prints("new: REJECTED (unknown-key)");
    verify("--key", path("next.pub"), path("old"), path("new")).exits(0).prints("2 valid");
  }

  @Test
  void aFileNameCannotDriveTheTerminal() throws IOException {
    String file = write("a\033[2J\n1 valid", "one");
    String shown = "a\\u001b[2J\\u000a1 valid";
    sign(file).exits(0).prints(shown);
    verify("--context", "other", file).exits(1).prints(shown);
    verify(file + "x").fails(shown);
    run("sign", "--key", file, file).fails(shown);
  }

  private static String spelled(String text) {
    return text.replace('/', '\n').replace('<', '\r').replace("*", BOM);
  }
}
