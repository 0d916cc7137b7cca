package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.keys.SigningKey;
import org.splicesig.service.SplicesigServer;

class ReplayCommandTest extends CommandFixture {
  private static final String[] COSTS = {"--seal-cost", "868us", "--check-cost", "1.72ms"};
  private String trace;

  @BeforeEach
  void writeTrace() throws IOException {
    StringBuilder rows = new StringBuilder("time,from,to\n");
    for (int i = 0; i < 100; i++) {
      rows.append(i * 2 / 1000.0)
          .append(i % 2 == 0 ? ",a@x.example,b@y.example\n" : ",b@y.example,a@x.example\n");
    }
    trace = write("a&b.csv", rows.toString());
  }

  @Test
  void printsEachModeAndRepeatsExactly() throws IOException {
    String[] args = join(COSTS, "replay", trace, "--json", "--forge", "20%");
    Result result = run(args).exits(0);
    JsonNode runs = result.json().get("runs");
    assertEquals(List.of("simple", "merkle", "spliced"), runs.findValuesAsText("mode"));
    for (JsonNode run : runs) {
      assertEquals("ed25519", run.get("algorithm").asText());
      assertEquals(100, run.get("messages").asInt());
      assertEquals(100, run.get("forced").asInt());
      assertEquals(100, run.get("seals").asInt());
      assertTrue(run.get("public_key_checks").asInt() > 50);
      assertTrue(run.get("rejected").asInt() > 5);
      assertEquals(run.get("forged"), run.get("rejected"));
      assertFalse(run.get("overloaded").asBoolean(true));
      assertTrue(run.at("/latency_ms/p99").asDouble() >= run.at("/latency_ms/p50").asDouble());
      assertTrue(run.at("/latency_ms/mean").asDouble() > 1.72);
      assertEquals(0.87, run.at("/sign_latency_ms/p50").asDouble(), 0.01);
    }
    assertEquals(result, run(args));
    run(join(COSTS, "replay", trace, "--stream", "server"))
        .exits(0)
        .prints("Stream: server")
        .prints("Servers: 2")
        .prints("modelled");
    assertEquals(
        4, run(join(COSTS, "replay", trace, "--csv")).exits(0).warns("time").out().lines().count());
  }

  @ParameterizedTest
  @CsvSource({
    "manufacturing-email.csv,82927",
    "copenhagen-sms.csv,24333",
    "clownschool.json,23136",
    "json-crdt-patch.json,18639"
  })
  void replaysRealTraces(String name, int rows) throws IOException {
    Path file = Path.of(System.getProperty("splicesig.testData"), "traces", name);
    assumeTrue(Files.exists(file), "the third-party traces are not here");
    JsonNode run =
        run(join(COSTS, "replay", file.toString(), "--mode", "spliced", "--json"))
            .exits(0)
            .json()
            .at("/runs/0");
    assertEquals(rows, run.get("messages").asInt());
    assertTrue(run.get("verified").asInt() > 0.8 * rows);
    assertEquals(run.get("deliveries"), run.get("verified"));
    assertEquals(0, run.get("rejected").asInt(-1));
  }

  @Test
  void replaysAgainstAService() throws IOException {
    InetSocketAddress any = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    try (SplicesigServer server = SplicesigServer.start(any, SigningKey.generate())) {
      String address = "127.0.0.1:" + server.address().getPort();
      JsonNode run =
          run(
                  "replay",
                  trace,
                  "--server",
                  address,
                  "--forge",
                  "0.2",
                  "--json",
                  "--report",
                  path("r.html"))
              .exits(0)
              .json()
              .at("/runs/0");
      assertEquals("spliced", run.get("mode").asText());
      assertEquals(100, run.get("verified").asInt());
      assertTrue(run.get("public_key_checks").isNull());
      assertEquals(run.get("forged"), run.get("rejected"));
      assertFalse(server.verifyStats().rejected().isEmpty());
      assertTrue(read("r.html").contains("<svg"));
      // The next mistake is reached, so an earlier report is no obstacle.
      run("replay", path("absent"), "--report", path("r.html")).fails("absent");
      run("replay", "--server", address).fails("--real-time");
      run("replay", trace, "--server", address, "--key", "absent").fails("absent");
    }
  }

  @Test
  void aReportReplacesNothingButAnEarlierReport() throws IOException {
    String page = "<!DOCTYPE html><title>Home</title>";
    run("replay", trace, "--report", write("index.html", page)).fails("not an earlier report");
    assertEquals(page, read("index.html"));
  }

  @Test
  void sizesAServerAndWritesAReport() throws IOException {
    write("r.html", "<title>splicesig replay: an earlier one</title>");
    JsonNode mode =
        run(join(
                COSTS,
                "capacity",
                trace,
                "--mode",
                "simple",
                "--p99",
                "100ms",
                "--target-rate",
                "1e4",
                "--json",
                "--report",
                path("r.html")))
            .exits(0)
            .warns("wrote")
            .json()
            .at("/modes/0");
    // Each of two servers checks half the messages, and can make 581 checks a second at most.
    double peak = mode.get("peak_rate").asDouble();
    assertEquals(0.9, peak / (2 * 581), 0.1);
    assertEquals(Math.ceil(1e4 / (0.7 * peak)), mode.at("/sizing/verifying_cores").asDouble());
    assertTrue(read("r.html").contains("a&amp;b") && !read("r.html").contains("a&b"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--mode=simple",
        "--mode=merkle --bundles",
        "--mode=spliced --servers=1 --service"
      })
  void endsWithSettingsThatServeAcceptsAndAReplayThatTriesThem(String options) throws IOException {
    String[] args =
        join(
            options.split(" "),
            "capacity",
            trace,
            "--scale",
            "2",
            "--seal-latency",
            "5ms",
            "--check-cost",
            "100us",
            "--header");
    JsonNode answer = run(join(new String[] {"--json"}, args)).exits(0).json();
    String yaml = answer.at("/settings/yaml").asText();
    assertTrue(run(args).exits(0).out().endsWith(yaml));
    run("keygen", "--out", path("default")).exits(0);
    run("serve", "--check", "--config", write("splicesig.yaml", yaml)).exits(0);

    String command = answer.at("/settings/replay").asText();
    String again =
        command.replace(
            "splicesig replay --real-time", "replay --json --duration 3s --check-cost 100us");
    JsonNode run = run(again.replace("'", "").split(" ")).exits(0).json().at("/runs/0");
    JsonNode sizing = answer.at("/modes/0/sizing");
    assertEquals(answer.at("/recommendation/mode"), run.get("mode"));
    assertTrue(run.at("/sign_latency_ms/p99").asDouble() <= 50, command);
    double seals = run.get("seals").asDouble() / run.get("seconds").asDouble();
    assertEquals(1, seals / sizing.at("/fleet/seals_per_second").asDouble(), 0.1, command);
  }

  @Test
  void aKeyThatTakesMostOfTheTargetGetsMoreSealsInFlight() throws IOException {
    String flags = "--json --mode merkle --target-rate 5000 --seal-latency 42ms --check-cost 50us";
    JsonNode answer = run(join(flags.split(" "), "capacity", trace)).exits(0).json();
    assertEquals(1, answer.at("/modes/0/sizing/signing_cores").asInt());
    assertTrue(answer.at("/settings/yaml").asText().contains("seals_in_flight: 11"));
    assertTrue(answer.at("/settings/replay").asText().contains("--seals-in-flight 11"));
  }

  @Test
  void measuresTheServiceAndItsBundles() throws IOException {
    JsonNode answer =
        run(
                "capacity",
                trace,
                "--mode",
                "merkle",
                "--service",
                "--bundles",
                "--p99",
                "1s",
                "--json")
            .exits(0)
            .json();
    String measured = answer.at("/basis/measured").toString();
    assertTrue(
        measured.contains("with bundles") && measured.contains("round trip on loopback"), measured);
    assertEquals("merkle", answer.at("/recommendation/mode").asText());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "replay --speed 0|--speed must be from",
        "replay --speed NaN|--speed must be from",
        "replay --copies 0|--copies must be from 1",
        "replay --servers 0|--servers must be from 1",
        "replay --scale 2 --copies 3|cannot be combined",
        "replay --window 1m|--window needs",
        "replay --target-rate 1e12|over two million copies",
        "replay --bundles --stream conversation|cannot be combined",
        "capacity --scale 0|--scale must be from",
        "capacity --scale 2 --target-rate 5|Choose one",
        "capacity --seal-price -1|--seal-price must be from 0",
        "capacity --storage-price NaN|--storage-price must be from 0",
        "capacity --service --real-time|replay --server",
        "replay --servers localhost:1|--server HOST:PORT",
        "replay --loss 5|--loss must be from 0 to 1",
        "replay --forge many|not a share",
        "replay --duration 10|not a time such as 50ms",
        "replay --duration 99999999d|hundred years",
        "replay --algorithm rsa|unknown algorithm",
        "replay --real-time --check-cost 1ms|virtual time only",
        "replay --server 127.0.0.1:1 --mode merkle|cannot be combined",
        "replay --json --csv|Choose one",
        "replay --report trace.csv|.html",
        "replay --report no/such/dir/r.html|cannot write",
        "replay --p99 1s|capacity",
        "replay absent.csv|absent.csv",
        "capacity --p99 0|--p99 must be from",
        "capacity --headroom 100%|--headroom must be from",
        "capacity --speed 2|--speed"
      })
  void refusesBadArguments(String args, String why) {
    run(args.split(" ")).fails(why);
  }
}
