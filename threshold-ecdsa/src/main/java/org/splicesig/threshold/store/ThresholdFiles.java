package org.splicesig.threshold.store;

import java.util.List;
import org.splicesig.internal.keyfile.FileKind;
import org.splicesig.internal.keyfile.FileKindProvider;

/** A threshold group's kinds of file. */
public final class ThresholdFiles implements FileKindProvider {
  public static final FileKind KEY = kind("key", 1, "member's identity key");
  public static final FileKind MEMBER = kind("member", 1, "group's .member file");
  public static final FileKind ROSTER = kind("roster", 1, "group's roster");
  public static final FileKind SHARE = kind("share", 1, "party's share");
  public static final FileKind BANS = kind("bans", 2, "party's bans");
  public static final FileKind CHECKS = kind("checks", 1, "party's .checks file");

  public ThresholdFiles() {}

  private static FileKind kind(String word, int version, String name) {
    return new FileKind(
        "threshold-" + word,
        version,
        "a threshold " + name,
        "not an ordinary key\nVerify with the group's .pub, and sign through a service that names the group",
        null);
  }

  @Override
  public List<FileKind> kinds() {
    return List.of(KEY, MEMBER, ROSTER, SHARE, BANS, CHECKS);
  }
}
