package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Three party processes, of which two must sign, behind a service process. */
class ThresholdProcessTest extends ThresholdFixture {
  private final List<ServerProcess> processes = new ArrayList<>();
  private final String address = "127.0.0.1:" + Replica.freePort();
  private final StringBuilder lines = new StringBuilder();
  private final StringBuilder signatures = new StringBuilder();

  @AfterEach
  void stop() {
    processes.forEach(ServerProcess::close);
  }

  @Test
  void signingOutlivesADeathInMidRunStopsAtTwoAndResumes() throws Exception {
    Processes.require("kill");
    makeKeyTogether();
    List<ServerProcess> parties =
        NAMES.stream().map(name -> process(name, party("serve", name))).toList();
    String service =
        """
        listen: %s
        keys:
          default:
            threshold: {roster: group.roster, public_key: group.pub, key: service.key, patience: 60s}
            seal_timeout: 120s
        """;
    ServerProcess server =
        process("service", "serve", "--config", write("service.yaml", service.formatted(address)));
    start(parties.get(0), parties.get(1));
    start(server);
    signLine().exits(0);
    start(parties.get(2));

    // With south frozen, north's run stays open until south is killed.
    long heads = journalled("north");
    Processes.run(dir, "kill -STOP " + parties.get(1).process.pid()).exits(0);
    CompletableFuture<Result> underWay = CompletableFuture.supplyAsync(this::signLine);
    Replica.await(() -> journalled("north") > heads);
    assertFalse(underWay.isDone());
    parties.get(1).close();
    underWay.join().exits(0);
    signLine().exits(0);
    assertEquals(2, journalled("west"));

    parties.get(2).close();
    assertEquals(
        "", signLine().fails("only 1 of the group's 3 parties could sign, and 2 are needed").out());
    assertTrue(
        server.log().contains("south is unreachable")
            && server.log().contains("west is unreachable"),
        server::log);

    // The two that were killed sign alone, from what they had stored.
    start(parties.get(1), parties.get(2));
    parties.get(0).process.destroy();
    assertEquals(0, parties.get(0).process.waitFor());
    signLine().exits(0);
    pub = path("group.pub");
    verifyLines(lines.toString(), signatures.toString()).exits(0).prints("4 valid, 0 rejected");
    for (ServerProcess party : parties) {
      assertFalse(party.log().contains("banned") || party.log().contains("Exception"), party::log);
    }
  }

  private ServerProcess process(String name, String... arguments) {
    List<String> quick =
        List.of(
            "-Xmx128m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + dir);
    processes.add(new ServerProcess(dir.resolve(name + ".log"), quick, arguments));
    return processes.get(processes.size() - 1);
  }

  private static void start(ServerProcess... servers) throws IOException {
    for (ServerProcess server : servers) {
      server.start();
    }
    Stream.of(servers).forEach(ServerProcess::ready);
  }

  private long journalled(String name) {
    return run("witness", "log", "--json", path(name + ".journal")).exits(0).out().lines().count();
  }

  /** Has the service sign one more line, as a batch of its own. */
  private Result signLine() {
    String line = "line at " + lines.length() + "\n";
    Result result =
        run("sign", "--server", address, "--lines", assertDoesNotThrow(() -> write("line", line)));
    if (result.status() == 0) {
      lines.append(line);
      signatures.append(result.out());
    }
    return result;
  }
}
