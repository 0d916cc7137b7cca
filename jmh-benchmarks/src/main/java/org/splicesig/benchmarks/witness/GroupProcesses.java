package org.splicesig.benchmarks.witness;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.splicesig.benchmarks.Fork;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.WitnessKey;
import org.splicesig.grpc.SplicesigServer;

/** A leader and its witnesses on loopback, each a process with default settings. All must sign. */
public final class GroupProcesses implements AutoCloseable {
  /** The JVM may print warnings of its own first. */
  private static final String READY = "listening on ";

  private static final List<String> HEAP = List.of("-Xms400m", "-Xmx400m");

  private final Path dir = Files.createTempDirectory("splicesig-group");
  private final List<Process> processes = new ArrayList<>();
  private final List<Member> members = new ArrayList<>();

  GroupProcesses() throws IOException {}

  /** Returns once every member listens. */
  Roster start(int size) throws IOException {
    for (int i = 0; i < size; i++) {
      WitnessKey key = WitnessKey.generate();
      key.write(dir.resolve(i + ".key"));
      try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        members.add(key.member("member" + i, "127.0.0.1:" + free.getLocalPort()));
      }
    }
    Roster roster = Roster.of(size, members);
    roster.write(dir.resolve("roster"));
    for (int i = 1; i < size; i++) {
      processes.add(
          launch(i, "witness: {roster: roster, key: %d.key, journal: %d.journal}".formatted(i, i)));
    }
    for (Process witness : processes) {
      await(witness);
    }
    // Last, since it tries its key as it starts.
    processes.add(0, launch(0, "keys: {default: {witnesses: {roster: roster, key: 0.key}}}"));
    await(processes.get(0));
    return roster;
  }

  private Process launch(int member, String configuration) throws IOException {
    Path file = Files.writeString(dir.resolve(member + ".yaml"), configuration);
    List<String> command =
        new ArrayList<>(Fork.command(GroupProcesses.class, file.toString(), address(member)));
    command.addAll(command.indexOf("-cp"), HEAP);
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static void await(Process member) throws IOException {
    if (member.inputReader().lines().noneMatch(line -> line.startsWith(READY))) {
      throw new IOException("a member did not start, for the reason above");
    }
  }

  String address(int member) {
    return members.get(member).address().orElseThrow();
  }

  List<ProcessHandle> handles() {
    return processes.stream().map(Process::toHandle).toList();
  }

  @Override
  public void close() throws IOException {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
    try (Stream<Path> files = Files.list(dir)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(dir);
  }

  /** A member's entry: takes its file and address, and serves until its parent is gone. */
  public static void main(String[] args) throws IOException {
    try (SplicesigServer server =
        SplicesigServer.fromFile(Path.of(args[0])).listen(args[1]).start()) {
      System.out.println(READY + server.address());
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}
