package org.splicesig.cli.io;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What is kept beside a file to vouch for it. One kind never stands in for the other. */
public enum Companion {
  SIGNATURE("signature", "signed", ".sig"),
  RECEIPT("receipt", "timestamped", ".stamp");

  private final String noun;
  private final String verb;
  private final String suffix;

  Companion(String noun, String verb, String suffix) {
    this.noun = noun;
    this.verb = verb;
    this.suffix = suffix;
  }

  public String noun() {
    return noun;
  }

  /** Returns what was done to a file that has one. */
  public String verb() {
    return verb;
  }

  /** Returns what is added to a file's name to name it. */
  public String suffix() {
    return suffix;
  }

  /** Returns the files, less any that is another's companion, as a wildcard would include. */
  public List<String> removeFrom(List<String> files, Shell shell) {
    Set<Path> companions =
        files.stream().map(file -> Path.of(file + suffix)).collect(Collectors.toSet());
    List<String> messages =
        files.stream().filter(file -> !companions.contains(Path.of(file))).toList();
    if (messages.size() < files.size()) {
      String skipped = Text.count(files.size() - messages.size(), suffix + " file");
      shell.note("took " + skipped + " as belonging to the other files, and not as messages");
    }
    return messages;
  }
}
