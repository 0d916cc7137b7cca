package org.splicesig.cosign;

import java.util.List;
import org.splicesig.cosign.roster.RosterFiles;
import org.splicesig.internal.keyfile.FileKind;
import org.splicesig.internal.keyfile.FileKindProvider;

/** Holds the {@code ServiceLoader} providers, which must be public, to keep them out of the API. */
final class Providers {
  private Providers() {}

  public static final class Witnesses extends WitnessAddon {
    public Witnesses() {}
  }

  /** Has {@code KeyFiles} give a {@link Roster}, where witness-verify alone gives a plain key. */
  public static final class Files implements FileKindProvider {
    public Files() {}

    @Override
    public List<FileKind> kinds() {
      return List.of(RosterFiles.roster(Roster::parse));
    }

    @Override
    public int depth() {
      return 1;
    }
  }
}
