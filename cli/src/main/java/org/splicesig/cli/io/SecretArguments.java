package org.splicesig.cli.io;

import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The arguments that may be a key or token, pasted in place of a file's name. They are removed from
 * error messages, since errors end up in logs. Immutable.
 *
 * <p>Messages are searched as they are printed, so this covers picocli's and the libraries' too.
 */
public final class SecretArguments {
  static final SecretArguments NONE = new SecretArguments(Map.of());

  /** The options that name a secret's file. Their values are hidden even if not random. */
  private static final Set<String> SECRET_FILES =
      Set.of("--key", "--cert-key", "--share", "--token-file");

  /** A server accepts no shorter token, and every key is longer. */
  private static final int SHORTEST_SECRET = 16;

  /** A message may quote part of an argument, so each substring of this length is hidden. */
  private static final int PIECE = 12;

  private static final Pattern OPTION_WITH_VALUE = Pattern.compile("(?s)(--[a-z-]+)=(.*)");

  /** Matches a key's text. The first alternative is a PEM header that a shell split up. */
  private static final Pattern KEY_TEXT =
      Pattern.compile(
          "^-{4,}BEGIN|BEGIN [A-Z0-9 ]{0,40}KEY|\"kty\"|PuTTY-User-Key-File"
              + "|\\bed25519 +\\S+ +[\\w+/-]{43}|\\bsplicesig \\S+-(key|share) v[0-9]");

  private static final Pattern BASE64_OR_HEX = Pattern.compile("[\\w+/=-]{20,}");
  private static final List<Pattern> CHARACTER_KINDS =
      Stream.of("[a-z]", "[A-Z]", "[0-9]").map(Pattern::compile).toList();
  private static final Pattern EXTENSION_OR_PORT =
      Pattern.compile("\\S*(\\.[A-Za-z0-9]{1,8}|:[0-9]{1,5})");
  private static final Pattern FIRST_NAME = Pattern.compile("[/\\\\]*[^/\\\\]+");

  /** Maps each substring to hide to the number of its argument. */
  private final Map<String, Integer> pieces;

  private SecretArguments(Map<String, Integer> pieces) {
    this.pieces = pieces;
  }

  /**
   * Finds the possible secrets among a command's arguments, which are numbered from 1.
   *
   * @throws CommandException if an argument is a key's text, which could be sent as a key's name
   */
  public static SecretArguments among(String... args) throws CommandException {
    Map<String, Integer> pieces = new HashMap<>();
    for (int i = 0; i < args.length; i++) {
      Matcher joined = OPTION_WITH_VALUE.matcher(args[i]);
      String option = joined.matches() ? joined.group(1) : i > 0 ? args[i - 1] : "";
      String value = joined.matches() ? joined.group(2) : args[i];
      if (!option.equals("--context") && KEY_TEXT.matcher(value).find() && !isPath(value)) {
        throw new CommandException(
            "argument " + (i + 1) + " is the text of a key, and not the name of a file",
            "Name its file, or - for standard input. Other users can see arguments, so replace a"
                + " private key that was one.");
      }
      if (mayBeSecret(option, value)) {
        for (int at = 0; at + PIECE <= value.length(); at++) {
          pieces.putIfAbsent(value.substring(at, at + PIECE), i + 1);
        }
      }
    }
    return new SecretArguments(pieces);
  }

  private static boolean mayBeSecret(String option, String value) {
    return value.length() >= SHORTEST_SECRET
        && !EXTENSION_OR_PORT.matcher(value).matches()
        && (SECRET_FILES.contains(option) || looksRandom(value))
        && !isPath(value);
  }

  private static boolean looksRandom(String value) {
    return BASE64_OR_HEX
        .matcher(value)
        .results()
        .anyMatch(
            run ->
                CHARACTER_KINDS.stream().filter(kind -> kind.matcher(run.group()).find()).count()
                    > 1);
  }

  /** Returns whether it is a file that exists, or begins with a directory that does. */
  private static boolean isPath(String value) {
    Matcher first = FIRST_NAME.matcher(value);
    return first.lookingAt() && new File(first.group()).exists();
  }

  /** Replaces each possible secret with a placeholder such as {@code <argument 3>}. */
  String hideIn(String message) {
    StringBuilder shown = new StringBuilder();
    int hiddenUntil = -1;
    for (int at = 0; at < message.length(); at++) {
      Integer argument = pieces.get(message.substring(at, Math.min(message.length(), at + PIECE)));
      if (argument != null) {
        if (at > hiddenUntil) {
          shown.append("<argument ").append(argument).append('>');
        }
        hiddenUntil = at + PIECE;
      } else if (at >= hiddenUntil) {
        shown.append(message.charAt(at));
      }
    }
    return shown.toString();
  }
}
