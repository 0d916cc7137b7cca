package org.splicesig.cli;

import static java.io.OutputStream.nullOutputStream;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.cli.io.ConnectionOptions;
import org.splicesig.cli.io.Shell;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.service.SplicesigServer;
import picocli.CommandLine;

/** The subcommands that use a server. */
class RemoteTest extends CommandFixture {
  private SplicesigServer server;
  private String address;

  @BeforeEach
  void start() throws IOException {
    server =
        SplicesigServer.start(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
            KeyFiles.readSigningKey(Path.of(key)));
    address = "127.0.0.1:" + server.address().getPort();
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private Result remote(String command, String... args) {
    return run(join(args, command, "--server", address));
  }

  @Test
  void filesVerifyWithOrWithoutTheServer() throws IOException {
    String file = write("a", "text");
    remote("sign", "--key", "default", "--context", "c", file).exits(0);
    verify("--context", "c", file).exits(0);
    assertTrue(remote("verify", "--context", "c", file).exits(0).out().endsWith("0 rejected\n"));
    remote("verify", "--context", "c", "--signer", "other", file).exits(1).prints("unknown-key");
    remote("sign", "--key", "other", file).fails("no such key");
  }

  @Test
  void bundlesVerifyWithOrWithoutTheServer() throws Exception {
    String content = BundleFixture.numbered(1, 9100);
    String[] lines = {"--context", "c", "--lines", write("lines", content)};
    String bundles = remote("sign", join(lines, "--bundle", "9000")).exits(0).out();
    assertEquals(List.of(9000, 100), BundleFixture.sizes(bundles));
    verifyLines(content, bundles, "--context", "c").exits(0).prints("9100 valid");
    String[] both = join(lines, "--signatures", write("bundles", bundles));
    remote("verify", both).exits(0).prints("9100 valid");
    remote("verify", join(both, "--signer", "other"))
        .prints("lines 1-9100: REJECTED (unknown-key)");
    write("lines", content.replace("\n", "\r\n"));
    remote("verify", both).exits(1).prints("lines 1-9100: REJECTED (mismatch): only the line ends");
  }

  @Test
  void theServersBundlesAreAsSmallAsLocalOnes() throws IOException {
    String content = BundleFixture.numbered(1, 300);
    String lines = write("lines", content);
    JsonNode json = remote("sign", "--json", "--lines", lines, "--bundle", "256").exits(0).json();
    assertEquals(300, json.get("signed").asInt());
    assertEquals(257, json.at("/bundles/1/first_line").asInt());
    assertEquals(300, json.at("/bundles/1/last_line").asInt());
    String first = json.at("/bundles/0/bundle").asText();
    assertTrue(BundleFixture.decode(first).length < 2 * 256, first);
    verifyLines(content, first + "\n" + json.at("/bundles/1/bundle").asText()).exits(0);

    pipe(content);
    verifyLines(content, remote("sign", "--lines", "-", "--bundle", "7").exits(0).out()).exits(0);
    assertEquals(
        "",
        remote("sign", "--key", "other", "--lines", lines, "--bundle", "7")
            .fails("no such key")
            .out());
  }

  @Test
  void bundlesGetTheSameReportAsWithALocalKey() throws Exception {
    String ten = BundleFixture.numbered(1, 10);
    String good = signLines(ten, "--bundle", "10");
    run("keygen", "--out", path("other")).exits(0);
    String foreign =
        run("sign", "--key", path("other.key"), "--lines", write("ten", ten), "--bundle", "10")
            .out();
    byte[] spoiled = BundleFixture.decode(good);
    spoiled[170] ^= 1; // In the seal.
    String joined = BundleFixture.encode(Bundle.join(List.of(BundleFixture.decode(good), spoiled)));

    assertSameReport(0, "[]", ten.repeat(3), good + signLines(ten) + good);
    assertSameReport(1, "mismatch", ten + ten.replace("7", "x") + ten, good.repeat(3));
    assertSameReport(1, "mismatch", ten.replace("\n", "\r\n"), good);
    assertSameReport(1, "unknown-key", ten.repeat(2), good + foreign);
    assertSameReport(1, "bad-seal", ten.repeat(3), good + BundleFixture.encode(spoiled) + good);
    assertSameReport(1, "bad-seal", ten.repeat(2), joined);
    assertSameReport(2, "", ten + "one more\n", good);
    assertSameReport(2, "", ten, good.substring(0, 40));
  }

  /** Compares text and JSON, apart from the count of checks, which a server does not give. */
  private void assertSameReport(int status, String inJson, String content, String proofs)
      throws IOException {
    String[] text = {"--lines", write("log", content), "--signatures", write("sigs", proofs)};
    String[] json = join(text, "--json");
    for (String[] args : List.of(text, json)) {
      Result local = verify(args).exits(status);
      String out =
          local
              .out()
              .replaceAll(" \\(\\d+ public-key checks?\\)", "")
              .replaceAll("(public_key_checks\": )\\d+", "$1null");
      assertEquals(new Result(status, out, local.err()), remote("verify", args));
    }
    verify(json).prints(inJson);
  }

  @Test
  void aServerWithoutListsMustBeUpgraded() throws IOException {
    String content = BundleFixture.numbered(1, 10);
    String[] lines = {"--lines", write("lines", content)};
    String bundles = write("bundles", signLines(content, "--bundle", "4"));
    try (ServerWithoutLists old = new ServerWithoutLists()) {
      address = old.address();
      for (Result result :
          List.of(
              remote("sign", lines),
              remote("sign", join(lines, "--bundle", "4")),
              remote("verify", join(lines, "--signatures", bundles)))) {
        assertEquals("", result.fails("upgrade the servers first").out());
      }
    }
  }

  @Test
  void onlyTheServersOwnSignatureIsWrittenOver() throws IOException {
    String file = write("a", "text");
    run("keygen", "--out", path("vendor")).exits(0);
    run("sign", "--key", path("vendor.key"), file).exits(0);
    remote("sign", file).fails("by another key");
    run("verify", "--key", path("vendor.pub"), file).exits(0);
    remote("sign", "--replace", file).exits(0);
    remote("sign", write("a", "changed")).exits(0);
    verify(file).exits(0);
  }

  @Test
  void aSignerCannotVouchForItsOwnBadSeal() throws IOException {
    String contract = write("contract", "I owe you");
    String later = write("later", "hello");
    try (SignQueue queue = SignQueue.create(spoilingItsFirstSeal())) {
      for (String file : List.of(contract, later)) {
        byte[] signature = queue.sign(Message.of(Files.readString(Path.of(file)))).join();
        Files.write(Path.of(file + ".sig"), signature);
      }
    }
    verify("--policy", "deferred", contract, later).exits(0);
    String rejected = "[{'file':'" + contract + "','reason':'bad-seal'}]";
    for (List<String> files :
        List.of(List.of(contract, later), List.of(later, contract), List.of(contract))) {
      String[] args = join(files.toArray(String[]::new), "--json");
      assertEquals(rejected, verify(args).exits(1).rejected());
      assertEquals(rejected, remote("verify", args).exits(1).rejected());
    }
  }

  /** A queue checks what a sealer returns, so this one's public key passes everything. */
  private Sealer spoilingItsFirstSeal() throws IOException {
    SigningKey real = KeyFiles.readSigningKey(Path.of(key));
    VerifyingKey lenient =
        new VerifyingKey("ed25519", real.publicKey().encoded()) {
          @Override
          public boolean verifySeal(byte[] data, byte[] seal) {
            return true;
          }
        };
    AtomicBoolean first = new AtomicBoolean(true);
    return Sealer.of(lenient, data -> real.seal(first.getAndSet(false) ? new byte[1] : data));
  }

  @Test
  void linesGetTheSameVerdictsAndHints() throws IOException {
    String signatures =
        write("sigs", remote("sign", "--lines", write("a", "1\n2\n3\n")).exits(0).out());
    String changed = write("b", "1\n2\r\n3\n");
    Result result = remote("verify", "--json", "--lines", changed, "--signatures", signatures);
    assertEquals("[{'line':2,'reason':'mismatch'}]", result.exits(1).warns("CRLF").rejected());
    assertTrue(result.json().get("public_key_checks").isNull());
    String empty = write("empty", "");
    remote("verify", "--lines", empty, "--signatures", empty).fails("nothing was verified");
  }

  @Test
  void mistakesAreNamed() throws IOException {
    String file = write("a", "text");
    remote("sign", "--mode", "simple", file).fails("--mode cannot be combined with --server");
    remote("verify", "--key", pub, file).fails("--key cannot be combined with --server");
    remote("verify", "--policy", "eager", file).fails("--policy cannot be combined");
    remote("verify", "--signer", "", file).fails("--signer has 1 to 256");
    verify("--signer", "default", file).fails("--signer needs --server");
    sign("--tls", file).fails("--tls needs --server");
    remote("sign", "--cert", file, file).fails("go together");
    remote("sign", "--ca", path("absent"), file).fails("absent: no such file");
    remote("sign", "--ca", file, file).fails("holds no PEM certificate");
    remote("sign", "--tls", file).fails("cannot use the server at " + address);
    run("sign", "--server", "localhost", file).fails("HOST:PORT");
    pipe("top secret\n");
    Result badToken = remote("sign", "--token-file", "-", file);
    assertFalse(badToken.fails("a token is").err().contains("secret"));
    server.close();
    remote("verify", file).fails("cannot use the server at " + address);
  }

  @Test
  void plainTextBeyondLoopbackIsRefusedBeforeAnythingIsSent() throws IOException {
    String file = write("a", "text");
    sign(file).exits(0);
    // A name that is not known to be loopback.
    address = "splicesig.localhost:" + server.address().getPort();
    remote("verify", file).fails("refusing to trust verdicts").warns("--insecure");
    remote("replay").fails("refusing to trust verdicts").warns("--insecure");
    environment.put("SPLICESIG_TOKEN", "secret");
    remote("sign", file).fails("refusing to send a token").warns("--insecure");
  }

  @Test
  void insecureTrustsPlainTextBeyondLoopback() throws IOException {
    ConnectionOptions options = CommandLine.populateCommand(new ConnectionOptions(), "--insecure");
    Shell shell = new Shell(stdin, nullOutputStream(), nullOutputStream(), environment, this);
    UnaryOperator<SplicesigClient> settings = options.read(shell, "secret");
    settings.apply(SplicesigClient.at("splicesig.localhost:1")).verifier().close();
  }

  @Test
  void aTokenFileThatOthersCanReadGetsAWarning() throws IOException {
    String file = write("a", "text");
    Path token = Files.copy(server.tokenFile().orElseThrow(), dir.resolve("token"));
    assertEquals("", remote("sign", "--token-file", path("token"), file).exits(0).err());
    Files.setPosixFilePermissions(token, PosixFilePermissions.fromString("rw-r--r--"));
    remote("verify", "--token-file", path("token"), file)
        .exits(0)
        .warns("warning: " + token + " can be read by other users");
  }
}
