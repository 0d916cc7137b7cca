package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.SignatureInfo;

/** The real launcher, build and JVM. */
class ProcessTest {
  @TempDir static Path dir;

  /** Not BeforeAll, where a skip would drop the tests from the report without a word. */
  @BeforeEach
  void buildAndMakeKeysOnce() throws IOException {
    Processes.require("mvn");
    if (!Files.exists(dir.resolve("big.key"))) {
      sh("splicesig keygen --out k && splicesig keygen --algorithm ml-dsa-87 --out big").exits(0);
    }
  }

  private static Result sh(String script) throws IOException {
    return Processes.run(dir, "splicesig() { \"$SPLICESIG\" \"$@\"; }; " + script);
  }

  @Test
  void largeSignaturesStreamThroughASmallHeap() throws IOException {
    Result result =
        sh(
            """
            export JAVA_OPTS=-Xmx256m
            seq 70000 > numbers
            splicesig sign --key big.key --lines - < numbers |
              splicesig verify --key big.pub --lines numbers --signatures -
            """);
    assertEquals("", result.exits(0).prints("70000 valid").err());
  }

  @Test
  void theLongestBundleFitsASmallHeap() throws IOException {
    sh("""
        export JAVA_OPTS=-Xmx256m
        seq 1100000 > long
        splicesig sign --key k.key --lines long --bundle 1048576 > bundles &&
          splicesig bundle extract --lines long --signatures bundles --out line 999999 &&
          splicesig verify --key k.pub line-999999 &&
          splicesig verify --key k.pub --lines long --signatures bundles
        """)
        .exits(0)
        .prints("1100000 valid");
  }

  @Test
  void rejectionsDoNotFillTheHeap() throws IOException {
    sh("""
        export JAVA_OPTS=-Xmx96m
        splicesig verify --key k.pub --json --lines <(seq 1500000) --signatures <(seq 1500000) |
          tail -c 100
        """)
        .exits(1)
        .prints("{\"line\": 1500000, \"reason\": \"malformed\"}], \"public_key_checks\": 0}");
  }

  @Test
  void aSlowPipeGetsEachSignatureBeforeItsNextLine() throws Exception {
    Process process =
        Processes.shell(dir, "exec \"$SPLICESIG\" sign --key k.key --lines -").start();
    try (BufferedReader signatures = process.inputReader(UTF_8);
        OutputStream lines = process.getOutputStream()) {
      for (int batch = 0; batch < 2; batch++) {
        lines.write("line\n".getBytes(UTF_8));
        lines.flush();
        SignatureInfo info = SignatureInfo.parse(Base64.getDecoder().decode(signatures.readLine()));
        assertEquals(batch, info.head().history().orElseThrow().index());
      }
    }
    assertEquals(0, process.waitFor());
  }

  @Test
  void aSignalLeavesNoTemporaryFile() throws IOException {
    Result result =
        sh(
            """
            mkdir many many/tmp && cd many && seq 2000 | xargs touch
            export JAVA_OPTS=-Djava.io.tmpdir=tmp
            # First while a native library is being unpacked, if one is, and then among the writes.
            for sought in 'tmp/*' 1.sig; do
              "$SPLICESIG" sign --key ../k.key $(seq 2000) > /dev/null &
              until compgen -G "$sought" || ! kill -0 $!; do sleep 0.005; done &> /dev/null
              kill $! 2> /dev/null; wait
            done
            find . -name '.splicesig*' -o -path './tmp/*' -o -name '*.sig' -empty
            """);
    assertEquals("", result.exits(0).out() + result.err());
  }

  @Test
  void aFailedWriteNamesItsFileAndKeepsTheOldOne() throws IOException {
    sh("echo text > full && splicesig sign --key big.key full && cp full.sig before").exits(0);
    // A limit on the size of files fails a write as a full disk does, with no path.
    sh("""
        export JAVA_OPTS='-XX:-UsePerfData -Djava.io.tmpdir=.'
        ulimit -f 4 && splicesig sign --key big.key full
        """)
        .exits(2)
        .warns("cannot write full.sig: ");
    assertEquals("", sh("cmp before full.sig && find . -name '.splicesig*'").exits(0).out());
  }

  @Test
  void aClosedPipeEndsAnEndlessInput() throws IOException {
    sh("splicesig sign --key k.key --lines <(yes 2>/dev/null) | head -n 1")
        .fails("cannot write to standard output");
  }

  @Test
  void theCLocaleManglesNothing() throws IOException {
    String start = "export LC_ALL=C; e=$'\\303\\251' u=$'\\303\\274'; echo text > \"$e\"; ";
    Result signed = sh(start + "splicesig sign --key k.key --context \"$e\" \"$e\"");
    assumeFalse(signed.err().contains("LC_ALL=C.UTF-8"), "there is no C.UTF-8 locale");
    signed.exits(0).prints("Wrote \u00e9.sig");
    sh(start + "splicesig verify --key k.pub --context \"$u\" \"$e\"").exits(1);
    sh(start + "splicesig verify --key k.pub --context \"$e\" \"$e\" && rm \"$e\"*").exits(0);
    sh("splicesig sign --key k.key --context $'\\351' -").fails("not text");
  }

  @Test
  void aFailingJvmIsNeitherSuccessNorRejection() throws IOException {
    sh("JAVA_OPTS=-Xnonsense splicesig --version").fails("-Xnonsense");
    sh("JAVA_HOME=/nowhere splicesig --version").fails("JAVA_HOME");
    sh("seq 30000 | JAVA_OPTS=-Xmx24m splicesig sign --key big.key --lines - > /dev/null")
        .exits(2)
        .warns("out of memory");
    assertFalse(Files.readString(dir.resolve("stderr")).contains("\tat "));
  }
}
