package org.splicesig.cli.trace;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.internal.io.PendingFile;
import org.splicesig.replay.trace.WaveTrace;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "generate",
    description = "Generate a Wave-like trace, as CSV.",
    footer = {
      "%nEach user sends 81 messages an hour, on average.",
      "%nExamples:",
      "  splicesig trace generate --users 47000 --duration 1h --out peak.csv",
      "  splicesig trace generate --messages 10000000 --out big.csv.gz"
    })
public final class GenerateCommand extends Subcommand {
  private static final String STDOUT = "-";
  private static final Duration DEFAULT_DURATION = Duration.ofMinutes(10);

  @Option(names = "--users", paramLabel = "N", description = "How many users (default: 1000).")
  private int users = 1000;

  @Option(
      names = "--duration",
      paramLabel = "TIME",
      description = "How long the trace lasts (default: 10m).")
  private @Nullable Duration duration;

  @Option(
      names = "--messages",
      paramLabel = "N",
      description = "Write exactly N rows, in place of --duration.")
  private @Nullable Long messages;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The same seed gives the same trace (default: 1).")
  private long seed = 1;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "A new file, gzipped if it ends in .gz (default: standard output).")
  private String name = STDOUT;

  @Override
  protected void run() throws IOException {
    WaveTrace trace = trace();
    if (name.equals(STDOUT)) {
      trace.writeCsv(shell.out());
      return;
    }
    if (name.isEmpty() || name.endsWith("/")) {
      throw new CommandException(
          "--out needs a file's name, not '" + name + "'", "Try --out trace.csv.");
    }
    try {
      shell.note(String.format(Locale.ROOT, "wrote %,d messages to %s", save(trace), name));
    } catch (FileAlreadyExistsException e) {
      throw new CommandException(
          name + " already exists", "Choose another --out, or move the file away.");
    } catch (IOException e) {
      throw CommandException.writing(name, e);
    }
  }

  private WaveTrace trace() throws CommandException {
    if (messages != null && duration != null) {
      throw new CommandException(
          "--messages and --duration both set the trace's length",
          "Give one of them, and set the rate with --users.");
    }
    try {
      return messages != null
          ? WaveTrace.ofMessages(users, messages, seed)
          : WaveTrace.of(users, Objects.requireNonNullElse(duration, DEFAULT_DURATION), seed);
    } catch (IllegalArgumentException e) {
      // The message begins with the setting's name, which is also the option's name.
      throw new CommandException("--" + e.getMessage(), "Run 'splicesig trace generate --help'.");
    }
  }

  private long save(WaveTrace trace) throws IOException {
    Path target = Path.of(name);
    // publish() checks this too, but only after the whole trace is written.
    if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      throw new FileAlreadyExistsException(name);
    }
    boolean compress = name.toLowerCase(Locale.ROOT).endsWith(".gz");
    try (PendingFile outputFile = new PendingFile(target);
        OutputStream out = compress ? new FastGzip(outputFile.out()) : outputFile.out()) {
      long rows = trace.writeCsv(out);
      if (out instanceof FastGzip gzip) {
        gzip.finish();
      }
      outputFile.publish(false);
      return rows;
    }
  }

  private static final class FastGzip extends GZIPOutputStream {
    FastGzip(OutputStream file) throws IOException {
      super(file, 1 << 16);
      def.setLevel(Deflater.BEST_SPEED);
    }
  }
}
