package org.splicesig.cosign.roster;

import java.util.List;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.internal.keyfile.FileKind;
import org.splicesig.internal.keyfile.FileKindProvider;
import org.splicesig.keys.VerifyingKey;

/**
 * A witness group's kinds of file. Listing the roster here is what lets {@code KeyFiles} read it.
 */
public final class RosterFiles implements FileKindProvider {
  private static final String NOT_A_KEY =
      "which serves only as part of a group\n"
          + "To sign or verify, give the group's roster; 'splicesig keygen' makes a key that signs alone";

  public static final FileKind ROSTER = roster(RosterText::parse);
  public static final FileKind MEMBER =
      new FileKind("member", 0, "a witness's .member file", NOT_A_KEY, null);
  public static final FileKind WITNESS_KEY =
      new FileKind("witness-key", 1, "a witness's secret key", NOT_A_KEY, null);

  public RosterFiles() {}

  /** Returns the roster's kind, with this parser. */
  public static FileKind roster(DurableFiles.Parser<VerifyingKey> parser) {
    return new FileKind(
        "roster",
        1,
        "a witness roster",
        "not a private key\nA roster verifies; to sign, its authority runs the group with its witness key",
        parser);
  }

  @Override
  public List<FileKind> kinds() {
    return List.of(ROSTER, MEMBER, WITNESS_KEY);
  }
}
