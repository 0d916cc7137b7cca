package org.splicesig.cli.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static org.splicesig.cli.io.Options.refuseTogether;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;
import org.splicesig.internal.io.PendingFile;
import org.splicesig.replay.result.Basis;
import picocli.CommandLine.Option;

/** The arguments that choose how a result is shown. */
final class ReplayOutputOptions {
  private static final String REPORT_TITLE = "<title>splicesig replay: ";

  interface Fields {
    void write(JsonGenerator json) throws IOException;
  }

  @Option(names = "--json", description = "Print one JSON object.")
  private boolean json;

  @Option(names = "--csv", description = "Print CSV, with a row for each mode.")
  private boolean csv;

  @Option(
      names = "--report",
      paramLabel = "FILE.html",
      description = "Also write a page with charts.")
  private @Nullable String report;

  /** Checks the options, and that the report can be written, before the slow work starts. */
  void check() throws CommandException {
    refuseTogether("--json", "--csv", json && csv, "Choose one.");
    if (report == null) {
      return;
    }
    if (!report.toLowerCase(Locale.ROOT).matches("(?s).*\\.html?")
        || Files.isDirectory(Path.of(report))) {
      throw new CommandException(
          "--report needs the name of an .html file, not '" + report + "'",
          "Try --report report.html.");
    }
    requireReplaceable(report);
    try {
      new PendingFile(Path.of(report)).close();
    } catch (IOException e) {
      throw CommandException.writing(report, e);
    }
  }

  /** Returns whether an earlier report has this name. Throws if any other file has it. */
  private static boolean requireReplaceable(String name) throws CommandException {
    Path file = Path.of(name);
    if (!Files.exists(file, NOFOLLOW_LINKS)) {
      return false;
    }
    if (Files.isRegularFile(file)) {
      try (InputStream in = Files.newInputStream(file)) {
        if (new String(in.readNBytes(1024), UTF_8).contains(REPORT_TITLE)) {
          return true;
        }
      } catch (IOException e) {
        throw CommandException.reading(name, e);
      }
    }
    throw new CommandException(
        name + " already exists, and was kept: it is not an earlier report",
        "Choose another --report, or move the file away.");
  }

  boolean wantsReport() {
    return report != null;
  }

  void print(Shell shell, Basis basis, Supplier<String> text, Fields fields, Supplier<String> rows)
      throws IOException {
    if (json) {
      JsonGenerator object = Json.begin(shell);
      fields.write(object);
      Json.end(object);
    } else if (csv) {
      basis.understanding().forEach(shell::note);
      basis.notes().forEach(shell::note);
      shell.out().write(rows.get().getBytes(UTF_8));
    } else {
      shell.println(text.get().stripTrailing());
    }
    shell.out().flush();
  }

  void report(Shell shell, String page) throws CommandException {
    if (report != null) {
      boolean replace = requireReplaceable(report);
      try (PendingFile outputFile = new PendingFile(Path.of(report))) {
        outputFile.out().write(page.getBytes(UTF_8));
        outputFile.publish(replace);
      } catch (IOException e) {
        throw CommandException.writing(report, e);
      }
      shell.note("wrote " + report);
    }
  }
}
