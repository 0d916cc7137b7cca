package org.splicesig.cosign;

import static java.util.stream.Collectors.joining;

import java.lang.System.Logger.Level;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.splicesig.cosign.net.ThreadedRoundLoop;

/** Logs when a witness goes missing or returns, and formats absences. Not thread-safe. */
final class AbsenceLog {
  private static final int MOST_NAMED = 8;

  /** The least time between log lines about a member, which may come and go in every round. */
  private static final long QUIET_NANOS = 10_000_000_000L;

  private record Logged(Absence.Cause cause, long at) {}

  private final Roster roster;
  private final Map<Integer, Logged> absent = new HashMap<>();

  AbsenceLog(Roster roster) {
    this.roster = roster;
  }

  void take(BitSet signers, List<Absence> absences, long now) {
    BitSet faultless = (BitSet) signers.clone();
    for (Absence absence : absences) {
      faultless.clear(absence.member());
      Logged last = absent.get(absence.member());
      if (last == null || (last.cause != absence.cause() && now - last.at >= QUIET_NANOS)) {
        absent.put(absence.member(), new Logged(absence.cause(), now));
        ThreadedRoundLoop.LOG.log(Level.WARNING, "witness " + describe(absence));
      }
    }
    Map.copyOf(absent)
        .forEach(
            (member, last) -> {
              if (faultless.get(member) && now - last.at >= QUIET_NANOS) {
                absent.remove(member);
                ThreadedRoundLoop.LOG.log(
                    Level.INFO, "witness " + name(member) + " is signing again");
              }
            });
  }

  String describe(List<Absence> absences) {
    String named = absences.stream().limit(MOST_NAMED).map(this::describe).collect(joining("; "));
    int more = absences.size() - MOST_NAMED;
    return more > 0 ? named + "; and " + more + " more" : named;
  }

  private String describe(Absence absence) {
    return name(absence.member())
        + (absence.cause() == Absence.Cause.REFUSED ? " " : " is ")
        + absence.cause().name().toLowerCase(Locale.ROOT)
        + (absence.detail().isEmpty() ? "" : " (" + absence.detail() + ")")
        + (absence.reporter() == 0 ? "" : ", says " + name(absence.reporter()));
  }

  private String name(int member) {
    return roster.members().get(member).name();
  }
}
