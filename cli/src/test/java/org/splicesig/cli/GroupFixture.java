package org.splicesig.cli;

import java.util.ArrayList;
import java.util.List;

/** Sets up a witness group with the commands that a user would. */
abstract class GroupFixture extends CommandFixture {
  String roster;
  String authority;

  /** Makes the keys of an authority and of w1 onward, each at a free port, and their roster. */
  void makeGroup(int witnesses, int threshold) {
    roster = path("group.roster");
    authority = path("authority.key");
    run("witness", "keygen", "--name", "authority", "--out", path("authority")).exits(0);
    List<String> members = new ArrayList<>(List.of(path("authority.member")));
    for (int i = 1; i <= witnesses; i++) {
      String name = "w" + i;
      String address = "127.0.0.1:" + Replica.freePort();
      run("witness", "keygen", "--name", name, "--address", address, "--out", path(name)).exits(0);
      members.add(path(name + ".member"));
    }
    String[] files = members.toArray(String[]::new);
    run(join(files, "witness", "roster", "--threshold", "" + threshold, "--out", roster)).exits(0);
    for (int i = 1; i <= witnesses; i++) {
      run("witness", "init", "--roster", roster, path("w" + i + ".journal")).exits(0);
    }
  }

  /** Returns a witness's journal, as a line of JSON for each head. */
  List<String> cosigned(int witness) {
    return run("witness", "log", "--json", path("w" + witness + ".journal"))
        .exits(0)
        .out()
        .lines()
        .toList();
  }
}
