package org.splicesig.cli.io;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.splicesig.internal.io.Wording;

/** The kinds of companion file: {@code FILE.sig} and {@code FILE.stamp}, beside FILE. */
public enum CompanionKind {
  SIGNATURE("signature", "signed", ".sig"),
  RECEIPT("receipt", "timestamped", ".stamp");

  private final String noun;
  private final String verb;
  private final String suffix;

  CompanionKind(String noun, String verb, String suffix) {
    this.noun = noun;
    this.verb = verb;
    this.suffix = suffix;
  }

  public String noun() {
    return noun;
  }

  /** Returns "signed" or "timestamped". */
  public String verb() {
    return verb;
  }

  public String suffix() {
    return suffix;
  }

  /** Returns the files without any that is another's companion, as a wildcard would name. */
  public List<String> removeFrom(List<String> files, Shell shell) {
    Set<Path> companions =
        files.stream().map(file -> Path.of(file + suffix)).collect(Collectors.toSet());
    List<String> messages =
        files.stream().filter(file -> !companions.contains(Path.of(file))).toList();
    if (messages.size() < files.size()) {
      String skipped = Wording.count(files.size() - messages.size(), suffix + " file");
      shell.note("took " + skipped + " as belonging to the other files, and not as messages");
    }
    return messages;
  }
}
