package org.splicesig.cosign;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.Message;
import org.splicesig.grpc.SplicesigServer;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.SigningKey;

/** A leader, whose keys are "group" and a single one named "default", and two witnesses. */
final class StampGroup implements AutoCloseable {
  final List<WitnessKey> keys =
      List.of(WitnessKey.generate(), WitnessKey.generate(), WitnessKey.generate());
  final List<Witness> witnesses = new ArrayList<>();
  final String leaderAddress;
  final Roster roster;
  final SplicesigServer leader;

  StampGroup(Path dir) throws IOException {
    List<Member> members = new ArrayList<>();
    // Holding the leader's port until the witnesses have theirs.
    try (ServerSocket held = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      leaderAddress = "127.0.0.1:" + held.getLocalPort();
      members.add(keys.get(0).member("m0", leaderAddress));
      members.add(keys.get(1).member("m1", null));
      members.add(keys.get(2).member("m2", null));
      for (int i = 1; i < 3; i++) {
        witnesses.add(
            Witness.builder(Roster.of(2, members), keys.get(i), dir.resolve("journal" + i))
                .listen("127.0.0.1:0")
                .start());
        members.set(i, keys.get(i).member("m" + i, address(witnesses.get(i - 1))));
      }
    }
    roster = Roster.of(2, members);
    roster.write(dir.resolve("roster"));
    keys.get(0).write(dir.resolve("authority.key"));
    KeyFiles.write(SigningKey.generate(), dir.resolve("single.key"));
    String configuration =
        """
        keys:
          default: {file: single.key}
          group:
            witnesses: {roster: roster, key: authority.key, patience: 20s}
        """;
    leader =
        SplicesigServer.fromFile(Files.writeString(dir.resolve("leader.yaml"), configuration))
            .listen(leaderAddress)
            .start();
  }

  static String address(Witness witness) {
    return "127.0.0.1:" + witness.address().getPort();
  }

  static List<byte[]> digests(int count) {
    return IntStream.range(0, count).mapToObj(i -> Message.of("file " + i).digest()).toList();
  }

  @Override
  public void close() {
    leader.close();
    witnesses.forEach(Witness::close);
  }
}
