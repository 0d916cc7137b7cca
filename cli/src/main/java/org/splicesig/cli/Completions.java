package org.splicesig.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Writes the script that completes the command in bash and zsh. The build runs this. */
public final class Completions {
  private static final Pattern CHOICES = Pattern.compile("(?<=_option_args=\\().*(?=\\))");

  private Completions() {}

  /** Writes the script to the file that the one argument names. */
  public static void main(String[] args) throws IOException {
    String script = AutoComplete.bash("splicesig", new CommandLine(Main.class));
    // Picocli completes file names only for a Path. Most of ours are strings, to allow "-".
    script = script.replace("compopt +o default", "compopt -o default");
    // The help gives an enum's values in lower case.
    script =
        CHOICES
            .matcher(script)
            .replaceAll(found -> Matcher.quoteReplacement(found.group().toLowerCase(Locale.ROOT)));
    Path file = Path.of(args[0]).toAbsolutePath();
    Files.createDirectories(file.getParent());
    Files.writeString(file, script);
  }
}
