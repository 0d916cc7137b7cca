package org.splicesig.cosign.sim;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.splicesig.cosign.Member;
import org.splicesig.cosign.Roster;
import org.splicesig.cosign.Witness;
import org.splicesig.cosign.WitnessGroup;
import org.splicesig.cosign.WitnessKey;

/**
 * The real witnesses of a trial group, in this process and on loopback, with new keys that are
 * never stored. Five of the group's seven members must sign. Not thread-safe.
 */
public final class LoopbackWitnesses implements AutoCloseable {
  private static final int MEMBERS = 7;
  private static final int THRESHOLD = 5;
  private static final String HOST = "127.0.0.1:";

  private final List<WitnessKey> keys =
      Stream.generate(WitnessKey::generate).limit(MEMBERS).toList();
  private final Map<Integer, Witness> running = new HashMap<>();

  public static String name(int member) {
    return member == 0 ? "authority" : "witness-" + member;
  }

  /**
   * Starts every witness, and returns a builder for the group's leader. Call it once.
   *
   * @param directory where the journals are created; the caller deletes them after closing this
   */
  public WitnessGroup.Builder start(Path directory) throws IOException {
    // A roster's id does not depend on addresses, and here only the leader needs them. So each
    // witness can listen on any free port.
    Roster unaddressed =
        Roster.of(
            THRESHOLD,
            IntStream.range(0, MEMBERS).mapToObj(i -> keys.get(i).member(name(i), null)).toList());
    List<Member> members = new ArrayList<>(unaddressed.members());
    for (int i = 1; i < MEMBERS; i++) {
      Path journal = directory.resolve(name(i) + ".journal");
      Witness.createJournal(unaddressed, journal);
      Witness witness = Witness.builder(unaddressed, keys.get(i), journal).listen(HOST + 0).start();
      running.put(i, witness);
      members.set(i, keys.get(i).member(name(i), HOST + witness.address().getPort()));
    }
    return WitnessGroup.builder(Roster.of(THRESHOLD, members), keys.get(0));
  }

  /** Returns the names of the members that have not been stopped, in the roster's order. */
  public List<String> present() {
    return IntStream.range(0, MEMBERS)
        .filter(i -> i == 0 || running.containsKey(i))
        .mapToObj(LoopbackWitnesses::name)
        .toList();
  }

  public void stop(int member) {
    Witness witness = running.remove(member);
    if (witness != null) {
      witness.close();
    }
  }

  @Override
  public void close() {
    IntStream.range(1, MEMBERS).forEach(this::stop);
  }
}
