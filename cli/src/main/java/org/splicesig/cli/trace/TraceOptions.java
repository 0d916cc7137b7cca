package org.splicesig.cli.trace;

import static org.splicesig.cli.io.Options.ifGiven;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.Progress;
import org.splicesig.cli.io.Shell;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.DateOrder;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.TraceException;
import org.splicesig.replay.trace.TraceFiles;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A trace's files, and the flags that say how to read them. */
public final class TraceOptions {
  private enum Mark {
    POINT,
    COMMA
  }

  @Spec private @Nullable CommandSpec spec;

  @Parameters(
      paramLabel = "TRACE",
      arity = "0..*",
      description =
          "A table, JSON or log, perhaps in gzip or zstd; a folder; or - for standard input.")
  private List<String> inputs = new ArrayList<>();

  @Option(
      names = "--time",
      paramLabel = "COLUMN",
      description = "The time's column: a name, a path such as meta.ts, or a position from 1.")
  private @Nullable String time;

  @Option(names = "--sender", paramLabel = "COLUMN", description = "Who wrote, or none.")
  private @Nullable String sender;

  @Option(names = "--recipient", paramLabel = "COLUMN", description = "To whom, or none.")
  private @Nullable String recipient;

  @Option(
      names = "--conversation",
      paramLabel = "COLUMN",
      description = "The room, thread or document; :file, :folder or :array; or none.")
  private @Nullable String conversation;

  @Option(names = "--size", paramLabel = "COLUMN", description = "The size in bytes, or none.")
  private @Nullable String size;

  @Option(
      names = "--event",
      paramLabel = "COLUMN",
      description = "What marks logins and logoffs, or none.")
  private @Nullable String event;

  @Option(
      names = "--time-format",
      paramLabel = "FORMAT",
      description = "seconds, millis, micros, nanos, excel, iso, or such as 'dd/MM/yy HH:mm'.")
  private @Nullable String timeFormat;

  @Option(
      names = "--zone",
      paramLabel = "ZONE",
      description = "The zone of dates that have none, such as Europe/Warsaw (default: UTC).")
  private @Nullable String zone;

  @Option(
      names = "--year",
      paramLabel = "YEAR",
      description = "The first row's year, if dates have none.")
  private @Nullable Integer year;

  @Option(
      names = "--pattern",
      paramLabel = "REGEX",
      description = "For any other log: named groups, such as '^(?<time>\\S+) (?<sender>\\S+)'.")
  private @Nullable String pattern;

  @Option(names = "--date-order", paramLabel = "dmy|mdy", description = "How to read 1/2/2010.")
  private @Nullable DateOrder dateOrder;

  @Option(names = "--decimal-mark", paramLabel = "point|comma", description = "How to read 1,234.")
  private @Nullable Mark decimalMark;

  @Option(
      names = "--delimiter",
      paramLabel = "CHAR",
      description = "One character, or comma, semicolon, tab or space.")
  private @Nullable String delimiter;

  @Option(names = "--header", negatable = true, description = "Whether the text has a header.")
  private @Nullable Boolean header;

  @Option(
      names = "--array",
      paramLabel = "PATH",
      description = "The JSON array that holds the records, such as data.messages.")
  private @Nullable String array;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Such as windows-1252 (default: by the byte-order mark, or UTF-8).")
  private @Nullable String encoding;

  @Option(names = "--skip-bad-rows", description = "Count bad rows and leave them out.")
  private boolean skipBadRows;

  public boolean isGiven() {
    return !inputs.isEmpty();
  }

  /** Refuses flags that say how to read a trace when there is none. */
  public void check() throws CommandException {
    if (isGiven() || spec == null) {
      return;
    }
    for (OptionSpec option : spec.options()) {
      if (!option.originalStringValues().isEmpty()) {
        throw new CommandException(
            option.longestName() + " says how to read a trace, but none was named",
            "Name a file, or - for standard input.");
      }
    }
  }

  /** Reads the trace, with a progress bar. The caller closes it. */
  public Trace open(Shell shell) throws IOException {
    if (!isGiven()) {
      throw new CommandException("no trace was named", "Name a file, or - for standard input.");
    }
    TraceFiles files = configure();
    try (Progress progress = new Progress(shell, "reading", inputs)) {
      Set<Path> seen = new HashSet<>();
      Set<Path> folders =
          inputs.stream()
              .filter(input -> !input.equals(Input.STDIN) && new File(input).isDirectory())
              .map(input -> Path.of(input).toAbsolutePath().normalize())
              .collect(Collectors.toSet());
      for (String input : inputs) {
        String name = input.equals(Input.STDIN) ? "standard input" : input;
        Path path = Path.of(input).toAbsolutePath().normalize();
        if (!seen.add(path)
            || Stream.iterate(path.getParent(), Objects::nonNull, Path::getParent)
                .anyMatch(folders::contains)) {
          throw new CommandException(name + " was named twice", "Name each part of a trace once.");
        }
        if (folders.contains(path)) {
          files.add(Path.of(input));
        } else {
          files.add(name, () -> progress.track(shell.open(input)));
        }
      }
      return files.read();
    } catch (TraceException e) {
      throw new CommandException(e.getMessage(), e.remedy());
    }
  }

  private TraceFiles configure() throws CommandException {
    TraceFiles files = new TraceFiles();
    ifGiven(time, column -> files.column(Column.TIME, column));
    ifGiven(sender, column -> files.column(Column.SENDER, column));
    ifGiven(recipient, column -> files.column(Column.RECIPIENT, column));
    ifGiven(conversation, column -> files.column(Column.CONVERSATION, column));
    ifGiven(size, column -> files.column(Column.SIZE, column));
    ifGiven(event, column -> files.column(Column.EVENT, column));
    ifGiven(timeFormat, files::timeFormat);
    ifGiven(year, files::year);
    ifGiven(pattern, files::pattern);
    ifGiven(dateOrder, files::dateOrder);
    ifGiven(decimalMark, mark -> files.decimalComma(mark == Mark.COMMA));
    ifGiven(header, files::header);
    ifGiven(array, files::array);
    parse("--zone", zone, "Europe/Warsaw or +01:00", id -> files.zone(ZoneId.of(id)));
    parse("--encoding", encoding, "windows-1252", name -> files.encoding(Charset.forName(name)));
    parse("--delimiter", delimiter, "';' or tab", name -> files.delimiter(character(name)));
    return skipBadRows ? files.skipBadRows() : files;
  }

  private static void parse(
      String flag, @Nullable String value, String example, Consumer<String> setter)
      throws CommandException {
    try {
      ifGiven(value, setter);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new CommandException(
          flag + " cannot be '" + value + "'", "Give one such as " + example + ".");
    }
  }

  private static char character(String name) {
    return switch (name.toLowerCase(Locale.ROOT)) {
      case "comma" -> ',';
      case "semicolon" -> ';';
      case "tab", "\\t" -> '\t';
      case "space", "spaces" -> ' ';
      default -> {
        if (name.length() != 1) {
          throw new IllegalArgumentException("not one character");
        }
        yield name.charAt(0);
      }
    };
  }
}
