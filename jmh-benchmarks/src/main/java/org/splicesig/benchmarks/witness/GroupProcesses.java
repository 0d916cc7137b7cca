package org.splicesig.benchmarks.witness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.benchmarks.ChildProcesses;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.Witness;
import org.splicesig.cosign.WitnessKey;
import org.splicesig.service.SplicesigServer;

/** A leader and its witnesses as processes on loopback, with default settings. All must sign. */
public final class GroupProcesses implements AutoCloseable {
  private final ChildProcesses children = new ChildProcesses();
  private final List<Process> processes = new ArrayList<>();
  private final List<Member> members = new ArrayList<>();

  GroupProcesses() throws IOException {}

  /** Returns once every member listens. */
  Roster start(int size) throws IOException {
    for (int i = 0; i < size; i++) {
      WitnessKey key = WitnessKey.generate();
      key.write(children.dir.resolve(i + ".key"));
      members.add(key.member("member" + i, ChildProcesses.freeAddress()));
    }
    Roster roster = Roster.of(size, members);
    roster.write(children.dir.resolve("roster"));
    for (int i = 1; i < size; i++) {
      Witness.createJournal(roster, children.dir.resolve(i + ".journal"));
      processes.add(
          launch(i, "witness: {roster: roster, key: %d.key, journal: %d.journal}".formatted(i, i)));
    }
    for (Process witness : processes) {
      ChildProcesses.await(witness);
    }
    // The leader starts last, since it makes a trial seal at start-up.
    processes.add(0, launch(0, "keys: {default: {witnesses: {roster: roster, key: 0.key}}}"));
    ChildProcesses.await(processes.get(0));
    return roster;
  }

  private Process launch(int member, String configuration) throws IOException {
    Path file = Files.writeString(children.dir.resolve(member + ".yaml"), configuration);
    return children.launch(GroupProcesses.class, file.toString(), address(member));
  }

  String address(int member) {
    return members.get(member).address().orElseThrow();
  }

  List<ProcessHandle> handles() {
    return processes.stream().map(Process::toHandle).toList();
  }

  @Override
  public void close() throws IOException {
    children.close();
  }

  /** Runs one member, given its configuration file and address, until the parent ends. */
  public static void main(String[] args) throws IOException {
    try (SplicesigServer server =
        SplicesigServer.fromFile(Path.of(args[0])).listen(args[1]).start()) {
      ChildProcesses.serveAt(server.address());
    }
  }
}
