package org.splicesig.threshold.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.splicesig.threshold.net.MemberDirectory;
import org.splicesig.threshold.protocol.KeyShare;

/**
 * Decides whether a party may start, and with which bans, from its files and its operator's
 * options. It writes nothing. A pardon or a request to recreate files is refused when it is not
 * needed, so that it cannot stay in a start-up script. Not thread-safe.
 */
public final class Recovery {
  /**
   * Each pardon may hide one wrong guess. With 8, and the guess that gets it banned, a cheat finds
   * all 128 bits of Delta with probability below 2^-83, which is within the protocol's 80 bits of
   * statistical security.
   */
  private static final int MAX_PARDONS = 8;

  /**
   * How a party starts.
   *
   * @param warnings what to log once the record is stored
   */
  record Outcome(BanRecord record, List<String> warnings) {}

  private final MemberDirectory directory;
  private final Set<Integer> toBan = new TreeSet<>();
  private final Set<Integer> toPardon = new TreeSet<>();
  private boolean recreate;

  public Recovery(MemberDirectory directory) {
    this.directory = directory;
  }

  public void ban(int peer) {
    toBan.add(peer);
  }

  public void pardon(int peer) {
    toPardon.add(peer);
  }

  /** Allows a start without the bans or the journal, which are then created again. */
  public void recreate() {
    recreate = true;
  }

  /** Throws unless the bans and journal are both there, or else are to be made again. */
  void requireFiles(ShareFile file) throws IOException {
    List<String> lost =
        Stream.of(file.bans(), file.journal())
            .filter(Files::notExists)
            .map(Path::toString)
            .toList();
    if (recreate && lost.isEmpty()) {
      throw new IOException("neither the bans nor the journal is missing\nLeave out --recreate.");
    }
    if (!recreate && !lost.isEmpty()) {
      throw new IOException(
          "cannot find "
              + String.join(" or ", lost)
              + ", and a party must not forget whom it has banned or what it has signed\n"
              + "Restore the newest copy. If there is none, start once with --recreate,"
              + " and --ban for each party that the logs name.");
    }
  }

  Outcome decide(ShareFile file, KeyShare share) throws IOException {
    BanFile.Content bans =
        Files.notExists(file.bans())
            ? new BanFile.Content(BanRecord.EMPTY, true)
            : BanFile.bans(file, share).read();
    List<String> warnings = new ArrayList<>();
    if (Files.notExists(file.checks())) {
      if (!bans.needsChecks()) {
        warnings.add(
            ("%s has been converted from version 1. Back it up again. If it came from a backup, it"
                    + " may lack later bans: restart with --ban for each party that the logs name")
                .formatted(file.bans()));
      }
      Set<Integer> unknown =
          bans.needsChecks() ? Set.copyOf(directory.peersOf(share.party())) : Set.of();
      String cause = "cannot find " + file.checks() + ", so this party may have lost a ban of ";
      return settle(bans.record().withChecking(unknown), cause, warnings);
    }
    BanRecord merged = BanFile.checks(file, share).read().record().merge(bans.record());
    if (!merged.withChecking(Set.of()).equals(bans.record())) {
      warnings.add(
          "%s was out of date, and has been given the bans and pardons in %s. Back it up again"
              .formatted(file.bans(), file.checks()));
    }
    return settle(
        merged, "this party stopped during a check, and may have lost a ban of ", warnings);
  }

  /** Requires a ban or a pardon for each peer whose check has no known result. */
  private Outcome settle(BanRecord found, String cause, List<String> warnings) throws IOException {
    Set<Integer> banned = new HashSet<>(found.banned());
    banned.addAll(toBan);
    List<Integer> inDoubt =
        found.checking().stream().filter(peer -> !banned.contains(peer)).sorted().toList();
    for (int peer : toPardon) {
      if (!inDoubt.contains(peer)) {
        throw new IOException(
            "%s %s\nLeave out --pardon %1$s."
                .formatted(
                    directory.name(peer),
                    banned.contains(peer)
                        ? "is banned, and nothing lifts a ban"
                        : "needs no pardon"));
      }
    }
    List<Integer> spent =
        inDoubt.stream().filter(peer -> found.pardonsOf(peer) >= MAX_PARDONS).toList();
    if (!spent.isEmpty()) {
      throw new IOException(
          "%s%s\nMore than %d pardons could give away the key. Start once with %s, and plan a new key."
              .formatted(cause, directory.names(spent), MAX_PARDONS, flags("--ban", spent)));
    }
    if (!toPardon.containsAll(inDoubt)) {
      throw new IOException(
          ("%s%s\nIf the cause is known and no peer could have brought it about, such as a power"
                  + " cut, start once with %s. Otherwise start with %s.")
              .formatted(
                  cause,
                  directory.names(inDoubt),
                  flags("--pardon", inDoubt),
                  flags("--ban", inDoubt)));
    }
    Map<Integer, Integer> pardons = new HashMap<>(found.pardons());
    for (int peer : inDoubt) {
      warnings.add(
          "%s has had %d of the %d pardons that a key allows. Back up the bans, and move to a new key before they run out"
              .formatted(directory.name(peer), pardons.merge(peer, 1, Integer::sum), MAX_PARDONS));
    }
    return new Outcome(new BanRecord(banned, pardons, Set.of()), warnings);
  }

  private String flags(String flag, List<Integer> peers) {
    return peers.stream()
        .map(peer -> flag + " " + directory.name(peer))
        .collect(Collectors.joining(" "));
  }
}
