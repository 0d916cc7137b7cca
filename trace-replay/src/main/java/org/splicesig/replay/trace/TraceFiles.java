package org.splicesig.replay.trace;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.splicesig.replay.read.ReadSettings;
import org.splicesig.replay.read.TraceLoader;

/**
 * Reads delimited text, JSON and logs as one {@link Trace}. An option that is not set is inferred
 * for each input, and reading fails if it cannot be inferred. Not thread-safe.
 */
public final class TraceFiles {
  private final List<Listing> listings = new ArrayList<>();
  private final ReadSettings settings = new ReadSettings();

  /** An input that is opened when its turn comes, read once and closed. */
  public interface Source {
    /** Opens the input. */
    InputStream open() throws IOException;
  }

  /** Gives inputs when reading starts, which is when a folder is listed. */
  private interface Listing {
    List<TraceLoader.Input> inputs() throws IOException;
  }

  /** Starts with no inputs. */
  public TraceFiles() {}

  /** Adds a file, or all but the hidden files under a folder, which must be at one depth. */
  public TraceFiles add(Path file) {
    listings.add(() -> Files.isDirectory(file) ? list(file) : List.of(input(file, false)));
    return this;
  }

  private static TraceLoader.Input input(Path file, boolean inFolder) {
    return new TraceLoader.Input(file.toString(), () -> Files.newInputStream(file), inFolder);
  }

  private static List<TraceLoader.Input> list(Path folder) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
      files =
          all.filter(f -> Files.isRegularFile(f) && !isHidden(folder.relativize(f)))
              .sorted()
              .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    if (files.isEmpty()) {
      throw new TraceException(folder + ": it has no files", "Check that the export finished.");
    }
    // An export keeps its lists of users and rooms above the folders that hold the messages.
    for (Path file : files) {
      if (file.getNameCount() != files.get(0).getNameCount()) {
        throw new TraceException(
            "%s and %s are at different depths, so they may not both hold messages"
                .formatted(files.get(0), file),
            "Name only the files or folders that do, such as " + folder + "/*/");
      }
    }
    return files.stream().map(file -> input(file, true)).toList();
  }

  private static boolean isHidden(Path path) {
    return path.toString().startsWith(".") || path.toString().contains(File.separator + ".");
  }

  /** Adds any input, with a name for it to use in errors and reports. */
  public TraceFiles add(String name, Source source) {
    listings.add(() -> List.of(new TraceLoader.Input(name, source, false)));
    return this;
  }

  /**
   * Chooses a column by name, by a path such as {@code author.id}, or by position from 1. The name
   * {@code none} says that no column has the role. The conversation may also be {@code :file} or
   * {@code :folder}, for the name of each input or of its folder, or {@code :array}, for each JSON
   * array.
   */
  public TraceFiles column(Column role, String nameOrPosition) {
    settings.columns.put(role, nameOrPosition);
    return this;
  }

  /**
   * Says how times are written: a unit such as {@code millis}, {@code excel}, {@code iso}, or a
   * pattern for {@link java.time.format.DateTimeFormatter} or strftime.
   */
  public TraceFiles timeFormat(String format) {
    settings.timeFormat = format;
    return this;
  }

  /** Reads each line with a regular expression in RE2's syntax, whose named groups are columns. */
  public TraceFiles pattern(String regex) {
    settings.pattern = regex;
    return this;
  }

  /** Sets the year of the first date that has none, as in syslog. */
  public TraceFiles year(int year) {
    settings.year = year;
    return this;
  }

  /** Sets the zone of dates that have none. The default is UTC. */
  public TraceFiles zone(ZoneId zone) {
    settings.zone = zone;
    return this;
  }

  /** Says whether the day or the month comes first. */
  public TraceFiles dateOrder(DateOrder order) {
    settings.dateOrder = order;
    return this;
  }

  /** Says whether numbers have a decimal comma or a decimal point. */
  public TraceFiles decimalComma(boolean comma) {
    settings.decimalMark = comma ? ',' : '.';
    return this;
  }

  /**
   * Sets the delimiter. A space stands for any run of spaces and tabs.
   *
   * @throws IllegalArgumentException for a quote or a line end
   */
  public TraceFiles delimiter(char delimiter) {
    if ("\"\r\n".indexOf(delimiter) >= 0) {
      throw new IllegalArgumentException("a quote or a line end cannot be the delimiter");
    }
    settings.delimiter = delimiter;
    return this;
  }

  /** Says whether delimited text has a header. */
  public TraceFiles header(boolean present) {
    settings.header = present;
    return this;
  }

  /** Names the JSON array that holds the records, by a path such as {@code data.messages}. */
  public TraceFiles array(String path) {
    settings.array = path;
    return this;
  }

  /** Sets the encoding of inputs that have no byte-order mark. The default is UTF-8. */
  public TraceFiles encoding(Charset encoding) {
    settings.encoding = encoding;
    return this;
  }

  /** Counts bad rows and leaves them out, instead of failing at the first. */
  public TraceFiles skipBadRows() {
    settings.skipBadRows = true;
    return this;
  }

  /**
   * Reads every input to its end. A long trace is kept in {@code java.io.tmpdir} until it is
   * closed.
   *
   * @throws TraceException if the trace is bad, ambiguous or past a limit
   * @throws IOException if an input cannot be read
   * @throws IllegalStateException if there are no inputs
   */
  public Trace read() throws IOException {
    List<TraceLoader.Input> inputs = new ArrayList<>();
    for (Listing listing : listings) {
      inputs.addAll(listing.inputs());
    }
    if (inputs.isEmpty()) {
      throw new IllegalStateException("no input was added");
    }
    return TraceLoader.load(inputs, settings);
  }
}
