package org.splicesig.benchmarks;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command {@code jmh-benchmarks/scorecard}. */
@Command(
    name = "scorecard",
    sortOptions = false,
    description = "Measures each speed target beside its baseline, in about 13 minutes.",
    footer = {
      "",
      "JAVA_HOME chooses the measuring JVMs, and JAVA_OPTS adds options to them.",
      "Exits with 0 even if a row is short, 1 on a wrong result, and 2 on bad usage."
    })
public final class Scorecard implements Callable<Integer> {
  /** Measures one part. Tests replace it, so that they start no JVM. */
  interface Measurer {
    PartResult<?> measure(ScorecardPart<?> part, Effort effort)
        throws IOException, InterruptedException;
  }

  static final class Names implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return ScorecardPart.all().stream().map(ScorecardPart::name).iterator();
    }
  }

  @Option(names = "--json", description = "Print one JSON object instead of Markdown.")
  boolean json;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "NAME",
      completionCandidates = Names.class,
      description = "Measure only these: ${COMPLETION-CANDIDATES}.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--plot",
      paramLabel = "FILE.svg",
      description = "Also draw the rows and batch_size.")
  @Nullable Path plot;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Measure this many times as long, from 0.01 to 100. Below 1 is only a trial.")
  double scale = 1;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @SuppressWarnings("NullAway.Init") // Set by picocli.
  @Spec
  CommandSpec spec;

  private final Measurer measurer;

  private Scorecard(Measurer measurer) {
    this.measurer = measurer;
  }

  public static void main(String[] args) {
    System.exit(command(ForkedPart::measure).execute(args));
  }

  static CommandLine command(Measurer measurer) {
    return new CommandLine(new Scorecard(measurer));
  }

  @Override
  public Integer call() throws InterruptedException {
    List<ScorecardPart<?>> parts = parts();
    PrintWriter err = spec.commandLine().getErr();
    ScorecardReport report = new ScorecardReport();
    report.environment().put("scale", scale);
    try {
      for (ScorecardPart<?> part : parts) {
        long start = System.nanoTime();
        PartResult<?> result = measurer.measure(part, new Effort(scale));
        report.vectors().put(part.name(), result.vectors());
        String figure = "";
        if (result.figures() instanceof Ratio ratio) {
          report.rows().put(part.name(), ratio);
          figure = ", ratio " + ResultTable.text(ratio.ratio());
        } else {
          report.extras().put(part.name(), (ResultTable) result.figures());
        }
        err.printf(
            "%s: %d s%s, vectors %s%n",
            part.name(), (System.nanoTime() - start) / 1_000_000_000, figure, result.vectors());
      }
      spec.commandLine().getOut().append(json ? report.json() : report.markdown()).flush();
      if (plot != null) {
        Files.writeString(plot, Plot.of(report));
      }
      return 0;
    } catch (IOException e) {
      err.println("scorecard: " + e.getMessage());
      return 1;
    }
  }

  /** Returns the parts to measure. Refuses bad options first, since measuring takes minutes. */
  private List<ScorecardPart<?>> parts() {
    if (!(scale >= 0.01 && scale <= 100)) {
      throw refuse("--scale must be from 0.01 to 100");
    }
    List<ScorecardPart<?>> parts;
    try {
      parts =
          only.isEmpty()
              ? ScorecardPart.all()
              : only.stream().distinct().<ScorecardPart<?>>map(ScorecardPart::named).toList();
    } catch (IllegalArgumentException e) {
      throw refuse("--only has an unknown name; " + e.getMessage());
    }
    if (plot != null) {
      Path directory = plot.toAbsolutePath().getParent();
      if (directory == null || !Files.isDirectory(directory) || Files.isDirectory(plot)) {
        throw refuse("--plot must name a file in a directory that exists");
      }
      if (parts.stream().noneMatch(Plot::draws)) {
        throw refuse("--plot has nothing to draw; add a row or batch_size to --only");
      }
    }
    return parts;
  }

  private ParameterException refuse(String why) {
    return new ParameterException(spec.commandLine(), why);
  }
}
