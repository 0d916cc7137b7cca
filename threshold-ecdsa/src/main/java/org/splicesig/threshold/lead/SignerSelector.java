package org.splicesig.threshold.lead;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.net.ThresholdRpc;

/**
 * What a coordinator knows of the parties: who answers, who has banned whom, and who has been in
 * attempts that failed. Thread-safe.
 *
 * <p>A party's report can exclude only itself, or a pair that includes it. So a liar cannot keep
 * two others from signing together, and at worst changes the order in which sets are tried.
 */
final class SignerSelector {
  /** Bounds the search for signers, which many bans could make exponential. */
  private static final int MOST_STEPS = 100_000;

  /** Party {@code by} will never sign with party {@code of}. */
  record Ban(int by, int of) {}

  private final MemberDirectory directory;

  @GuardedBy("this")
  private final Set<Integer> live = new TreeSet<>();

  @GuardedBy("this")
  private final Map<Integer, String> absent = new TreeMap<>();

  @GuardedBy("this")
  private final Set<Ban> bans = new LinkedHashSet<>();

  @GuardedBy("this")
  private final long[] failureCounts;

  @GuardedBy("this")
  private int steps;

  SignerSelector(MemberDirectory directory) {
    this.directory = directory;
    failureCounts = new long[directory.parties().size() + 1];
  }

  synchronized void answered(int party) {
    live.add(party);
    if (absent.remove(party) != null) {
      ThresholdRpc.LOG.log(System.Logger.Level.INFO, directory.name(party) + " is back");
    }
  }

  synchronized void absent(int party, String why) {
    live.remove(party);
    if (absent.put(party, why) == null) {
      ThresholdRpc.LOG.log(System.Logger.Level.WARNING, directory.name(party) + " " + why);
    }
  }

  synchronized Set<Integer> live() {
    return new TreeSet<>(live);
  }

  synchronized String whyAbsent(int party) {
    return absent.getOrDefault(party, "has not answered");
  }

  /** Records a reported ban, unless {@code of} is not one of {@code by}'s peers. */
  synchronized void banned(int by, int of) {
    if (directory.peersOf(by).contains(of) && bans.add(new Ban(by, of))) {
      ThresholdRpc.LOG.log(
          System.Logger.Level.ERROR,
          describe(new Ban(by, of)) + ". One of the two is dishonest: plan a new key");
    }
  }

  String describe(Ban ban) {
    return directory.name(ban.by) + " has banned " + directory.name(ban.of) + " for cheating";
  }

  synchronized List<Ban> bansAmong(Collection<Integer> parties) {
    return bans.stream()
        .filter(ban -> parties.contains(ban.by) && parties.contains(ban.of))
        .toList();
  }

  /** Counts a failure against every signer, since nothing shows which one was at fault. */
  synchronized void failed(List<Integer> signers) {
    for (int party : signers) {
      failureCounts[party]++;
    }
  }

  synchronized void succeeded(List<Integer> signers) {
    for (int party : signers) {
      failureCounts[party] = 0;
    }
  }

  /**
   * Returns an untried set of signers with no ban among them, in ascending order, or null. It
   * prefers parties with the fewest failures, so a working set is kept and needs no old history.
   */
  synchronized @Nullable List<Integer> pick(Set<Integer> able, Collection<List<Integer>> tried) {
    long[] failures = failureCounts;
    List<Integer> ranked =
        able.stream()
            .sorted(
                Comparator.<Integer>comparingLong(party -> failures[party])
                    .thenComparing(party -> party))
            .toList();
    steps = 0;
    return extend(new ArrayList<>(), ranked, tried);
  }

  @GuardedBy("this")
  private @Nullable List<Integer> extend(
      List<Integer> chosen, List<Integer> rest, Collection<List<Integer>> tried) {
    int wanted = directory.threshold() - chosen.size();
    if (wanted == 0) {
      List<Integer> signers = chosen.stream().sorted().toList();
      return tried.contains(signers) ? null : signers;
    }
    for (int i = 0; i + wanted <= rest.size() && steps++ < MOST_STEPS; i++) {
      int party = rest.get(i);
      chosen.add(party);
      List<Integer> compatible = new ArrayList<>();
      for (int other : rest.subList(i + 1, rest.size())) {
        if (!bans.contains(new Ban(party, other)) && !bans.contains(new Ban(other, party))) {
          compatible.add(other);
        }
      }
      List<Integer> found = extend(chosen, compatible, tried);
      if (found != null) {
        return found;
      }
      chosen.remove(chosen.size() - 1);
    }
    return null;
  }
}
