package org.splicesig.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Makes the files of a group of three parties, of which two must sign. */
abstract class ThresholdFixture extends GroupFixture {
  static final List<String> NAMES = List.of("north", "south", "west");

  void makeKeyTogether() {
    List<String> roster =
        new ArrayList<>(
            List.of("threshold", "roster", "--threshold", "2", "--out", path("group.roster")));
    for (String name : NAMES) {
      run(
              "threshold",
              "identity",
              "--name",
              name,
              "--out",
              path(name),
              "--address",
              // Like a name with an underscore, 127.1 is no URI's host. It needs no look-up.
              (name.equals("west") ? "127.1:" : "127.0.0.1:") + Replica.freePort())
          .exits(0);
      roster.add(path(name + ".member"));
    }
    run("threshold", "identity", "--name", "service", "--out", path("service"), "--coordinator")
        .exits(0);
    roster.add(path("service.member"));
    run(roster.toArray(String[]::new)).exits(0).prints("2 of 3, p256, conservative");
    NAMES.stream()
        .map(
            name ->
                CompletableFuture.supplyAsync(
                    () -> run(party("keygen", name)), task -> new Thread(task).start()))
        .toList()
        .forEach(keygen -> keygen.join().exits(0).prints("group.pub"));
  }

  String[] party(String command, String name) {
    return new String[] {
      "threshold", command, "--key", path(name + ".key"), "--roster", path("group.roster")
    };
  }
}
