package org.splicesig.cli.witness;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.DemoDirectory;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.Witness;
import org.splicesig.cosign.WitnessGroup;
import org.splicesig.cosign.WitnessKey;

/** The demo's witnesses, on loopback, with keys in memory and journals in a temporary folder. */
final class DemoGroup implements AutoCloseable {
  static final int MEMBERS = 7;
  static final int THRESHOLD = 5;

  private static final String HOST = "127.0.0.1:";

  private final List<WitnessKey> keys =
      Stream.generate(WitnessKey::generate).limit(MEMBERS).toList();
  private final Map<Integer, Witness> running = new ConcurrentHashMap<>();
  private final DemoDirectory demoDirectory = new DemoDirectory("witness-demo");

  DemoGroup() throws CommandException {}

  static String name(int member) {
    return member == 0 ? "authority" : "witness-" + member;
  }

  /** Starts every witness, and returns a builder for the group's leader. */
  WitnessGroup.Builder start() throws IOException {
    // A roster's id does not depend on addresses, and here only the leader needs them. So each
    // witness can listen on any free port.
    Roster unaddressed =
        Roster.of(
            THRESHOLD,
            IntStream.range(0, MEMBERS).mapToObj(i -> keys.get(i).member(name(i), null)).toList());
    List<Member> members = new ArrayList<>(unaddressed.members());
    for (int i = 1; i < MEMBERS; i++) {
      Path journal = demoDirectory.directory().resolve(name(i) + ".journal");
      Witness.createJournal(unaddressed, journal);
      Witness witness = Witness.builder(unaddressed, keys.get(i), journal).listen(HOST + 0).start();
      running.put(i, witness);
      members.set(i, keys.get(i).member(name(i), HOST + witness.address().getPort()));
    }
    return WitnessGroup.builder(Roster.of(THRESHOLD, members), keys.get(0));
  }

  /** Returns the names of the members that have not been stopped, in the roster's order. */
  List<String> present() {
    return IntStream.range(0, MEMBERS)
        .filter(i -> i == 0 || running.containsKey(i))
        .mapToObj(DemoGroup::name)
        .toList();
  }

  void stop(int member) {
    Witness witness = running.remove(member);
    if (witness != null) {
      witness.close();
    }
  }

  @Override
  public void close() throws IOException {
    running.keySet().forEach(this::stop);
    demoDirectory.close();
  }
}
