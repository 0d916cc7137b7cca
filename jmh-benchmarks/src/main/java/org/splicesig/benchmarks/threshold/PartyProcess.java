package org.splicesig.benchmarks.threshold;

import java.io.IOException;
import java.nio.file.Path;
import org.splicesig.benchmarks.ChildProcesses;
import org.splicesig.threshold.ThresholdIdentity;
import org.splicesig.threshold.ThresholdParty;
import org.splicesig.threshold.ThresholdRoster;

/** Runs one party. The arguments are the files of its roster, identity and share. */
public final class PartyProcess {
  private PartyProcess() {}

  /** Serves until its parent is gone. */
  public static void main(String[] args) throws IOException {
    ThresholdRoster roster = ThresholdRoster.read(Path.of(args[0]));
    ThresholdIdentity identity = ThresholdIdentity.read(Path.of(args[1]), () -> null);
    try (ThresholdParty party =
        ThresholdParty.builder(roster, identity, Path.of(args[2])).start()) {
      ChildProcesses.serveAt(party.address());
    }
  }
}
