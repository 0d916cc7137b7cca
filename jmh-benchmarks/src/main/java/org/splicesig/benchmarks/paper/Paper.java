package org.splicesig.benchmarks.paper;

import java.io.IOException;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.splicesig.SignMode;

/** Runs one experiment, and prints its rows in Markdown as they come. */
public final class Paper {
  private Paper() {}

  public static void main(String[] args) throws IOException {
    switch (String.join(" ", args)) {
      case "table3" -> PeakRates.signing();
      case "table4" -> PeakRates.verifying();
      case "table7" -> WaveLoads.run("DSA", "RSA");
      case "table7 dsa" -> WaveLoads.run("DSA");
      case "table7 rsa" -> WaveLoads.run("RSA");
      case "agreement" -> VirtualTimeCheck.run(SignMode.SPLICED);
      case "agreement merkle" -> VirtualTimeCheck.run(SignMode.MERKLE);
      case "agreement simple" -> VirtualTimeCheck.run(SignMode.SIMPLE);
      default -> {
        System.err.println(
            "usage: jmh-benchmarks/paper table3|table4|table7 [dsa|rsa]|agreement [merkle|simple]");
        System.exit(2);
      }
    }
  }

  static void heading(String... columns) {
    row((Object[]) columns);
    System.out.println("|---".repeat(columns.length) + "|");
  }

  static void row(Object... cells) {
    System.out.println(
        Stream.of(cells).map(Paper::text).collect(Collectors.joining(" | ", "| ", " |")));
  }

  private static String text(Object cell) {
    if (cell instanceof Double value) {
      return String.format(
          Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }
    return cell instanceof Enum<?> ? cell.toString().toLowerCase(Locale.ROOT) : cell.toString();
  }
}
