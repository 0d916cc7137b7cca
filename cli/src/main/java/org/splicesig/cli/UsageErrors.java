package org.splicesig.cli;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.cli.io.CommandException;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** Explains a command line that could not be parsed. */
final class UsageErrors {
  private UsageErrors() {}

  static CommandException explain(ParameterException e) {
    CommandLine command = e.getCommandLine();
    String help = "Run '" + command.getCommandSpec().qualifiedName() + " --help' for usage.";
    // Report an unknown option before a missing one: a typing error usually causes both.
    List<String> unmatched = command.getUnmatchedArguments();
    if (unmatched.isEmpty()) {
      return new CommandException(String.valueOf(e.getMessage()), help);
    }
    String word = unmatched.get(0);
    if (word.startsWith("-")) {
      String name = word.replaceFirst("=.*", "");
      String suggestion = suggest(name, command.getCommandSpec().optionsMap().keySet());
      return new CommandException("unknown option '" + name + "'", suggestion + help);
    }
    Collection<String> commands = command.getSubcommands().keySet();
    String kind = commands.isEmpty() ? "unexpected argument" : "unknown command";
    return new CommandException(kind + " '" + word + "'", suggest(word, commands) + help);
  }

  /** Suggests the closest name. Picocli's suggestions fail if the second letter is wrong. */
  private static String suggest(String typed, Collection<String> names) {
    return names.stream()
        .filter(name -> name.length() > 2 && typed.length() > 2)
        .filter(name -> name.startsWith(typed) || editDistance(typed, name) <= 2)
        .min(Comparator.comparingInt(name -> editDistance(typed, name)))
        .map(name -> "Did you mean '" + name + "'? ")
        .orElse("");
  }

  private static int editDistance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int[] above = row.clone();
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = above[j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        row[j] = Math.min(replace, 1 + Math.min(above[j], row[j - 1]));
      }
    }
    return row[b.length()];
  }
}
