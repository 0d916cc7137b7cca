package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.SignatureInfo;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;

/** Seven witness processes, of which five must sign, behind a service process. */
class WitnessProcessTest extends GroupFixture {
  private static final String EVERYBODY = "authority w1 w2 w3 w4 w5 w6 w7";

  /** By place in the roster. */
  private final List<ServerProcess> members = new ArrayList<>();

  private final String address = "127.0.0.1:" + Replica.freePort();
  private final StringBuilder lines = new StringBuilder();
  private final StringBuilder signatures = new StringBuilder();

  @AfterEach
  void stop() {
    members.forEach(ServerProcess::close);
  }

  @Test
  void signingOutlivesTwoDeathsStopsAtThreeAndResumes() throws Exception {
    makeGroup(7, 6); // The authority counts toward the threshold.
    startAll();
    for (int i = 0; i < 4; i++) {
      assertEquals(EVERYBODY, signers(signLine()));
    }

    members.get(2).close();
    members.get(5).close();
    for (int i = 0; i < 4; i++) {
      assertEquals("authority w1 w3 w4 w6 w7", signers(signLine()));
    }
    String log = members.get(0).log();
    assertTrue(log.contains("w2 is unreachable") && log.contains("w5 is unreachable"), log);
    assertFalse(log.contains("w7"), log);

    members.get(7).close();
    assertEquals(
        "", signLine().fails("only 5 of the group's 8 members signed, and 6 are needed").out());
    assertTrue(members.get(0).log().contains("w7 is unreachable"), members.get(0)::log);

    List<String> before = cosigned(2);
    assertEquals(4, before.size());
    List<ServerProcess> dead = List.of(members.get(2), members.get(5), members.get(7));
    for (ServerProcess witness : dead) {
      witness.start();
    }
    dead.forEach(ServerProcess::ready);
    // A round does not wait for those who were absent, once it has its threshold.
    for (int rounds = 0; !signers(signLine()).equals(EVERYBODY); rounds++) {
      assertTrue(rounds < 200, members.get(0)::log);
    }
    List<String> after = cosigned(2);
    assertEquals(before, after.subList(0, 4));
    assertTrue(after.size() > 4);

    // The failed batch vouches for nothing, so the batches on each side of it take one check.
    verifiesWithChecks(0, 8, 1);
    verifiesWithChecks(0, (int) signatures.toString().lines().count(), 2);

    members.get(1).process.destroy();
    assertEquals(0, members.get(1).process.waitFor());
    assertFalse(members.get(1).log().contains("Sign"), members.get(1)::log);
  }

  private void startAll() throws IOException {
    // Eight cold JVMs share the cores, and no live witness may count as slow.
    String service =
        """
        listen: %s
        keys:
          default:
            witnesses: {roster: group.roster, key: authority.key, patience: 30s}
            seal_timeout: 60s
        """;
    add("serve", "--config", write("service.yaml", service.formatted(address)));
    String witness = "witness: {roster: group.roster, key: w1.key, journal: w1.journal}";
    String first = Roster.read(Path.of(roster)).members().get(1).address().orElseThrow();
    add("witness", "serve", "--config", write("w1.yaml", witness), "--listen", first);
    for (int i = 2; i <= 7; i++) {
      add("witness", "serve", "--key", path("w" + i + ".key"), "--roster", roster);
    }
    members.forEach(ServerProcess::ready);
  }

  private void add(String... arguments) throws IOException {
    List<String> quick =
        List.of(
            "-Xmx128m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + dir); // A killed JVM leaves its native libraries behind.
    ServerProcess member =
        new ServerProcess(dir.resolve(members.size() + ".log"), quick, arguments);
    members.add(member);
    member.start();
  }

  /** Has the service sign one more line, as a batch of its own. */
  private Result signLine() throws IOException {
    String line = "line at " + lines.length() + "\n";
    Result result = run("sign", "--server", address, "--lines", write("line", line));
    if (result.status() == 0) {
      lines.append(line);
      signatures.append(result.out());
    }
    return result;
  }

  private String signers(Result signed) throws Exception {
    byte[] signature = Base64.getDecoder().decode(signed.exits(0).out().strip());
    return Roster.read(Path.of(roster)).signers(SignatureInfo.parse(signature).seal()).stream()
        .map(Member::name)
        .collect(Collectors.joining(" "));
  }

  private void verifiesWithChecks(int from, int to, int checks) throws IOException {
    pub = roster;
    List<String> parts =
        Stream.of(lines, signatures)
            .map(text -> String.join("\n", text.toString().lines().toList().subList(from, to)))
            .toList();
    Result result = verifyLines(parts.get(0), parts.get(1), "--json").exits(0);
    assertEquals(to - from, result.json().get("valid").asInt());
    assertEquals(checks, result.json().get("public_key_checks").asInt());
  }
}
