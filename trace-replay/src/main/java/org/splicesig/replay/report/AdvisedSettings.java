package org.splicesig.replay.report;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Capacity;

/**
 * The settings of the cheapest mode that meets the target.
 *
 * @param mode that mode
 * @param yaml a configuration for {@code serve}, in lines that each end in a line feed
 * @param replay a shell command that tries those settings in real time
 */
record AdvisedSettings(SignMode mode, String yaml, String replay) {
  private static final Pattern SAFE_WORD = Pattern.compile("[A-Za-z0-9_@%+=:,./-]+");

  /**
   * Returns null if no mode meets the target.
   *
   * @param arguments those that give {@code replay} the same trace, servers and keys
   */
  static @Nullable AdvisedSettings of(Capacity capacity, List<String> arguments) {
    Capacity.Choice choice = capacity.cheapestMode();
    SignMode mode = choice == null ? null : choice.mode();
    Capacity.Sizing sizing = choice == null ? null : choice.sizing();
    return mode == null || sizing == null
        ? null
        : new AdvisedSettings(mode, yaml(capacity, mode, sizing), replay(mode, sizing, arguments));
  }

  /** Introduces the command. */
  static String replayTitle(Capacity capacity) {
    Capacity.Choice choice = capacity.cheapestMode();
    Capacity.Sizing sizing = choice == null ? null : choice.sizing();
    return "To try the settings in real time, on embedded queues"
        + (sizing != null && queues(sizing) > 1 ? " at one core's share of the load:" : ":");
  }

  /** Introduces the YAML. */
  static String title(Capacity capacity) {
    Capacity.Choice advised = capacity.advised();
    return advised != null && advised.mode() == null
        ? "Settings, if you use splicesig all the same"
        : "Settings to use";
  }

  private static String yaml(Capacity capacity, SignMode mode, Capacity.Sizing sizing) {
    Capacity.Settings settings = sizing.settings();
    double cap = settings.sealsPerSecond();
    List<String> lines = new ArrayList<>();
    lines.add("keys:");
    lines.add("  default:");
    lines.add("    file: default.key  # your key, or its pkcs11, plugin or witnesses section");
    lines.add("    mode: " + ReportWording.id(mode));
    if (Double.isFinite(cap) && Math.max(sizing.signingCores(), sizing.replicas()) > 1) {
      lines.add(
          "    # This is each queue's share of the key: sign on only %s."
              .formatted(
                  Wording.groupedCount(
                      sizing.signingCores(), capacity.target().service() ? "replica" : "queue")));
    }
    lines.add("    seals_per_second: " + (Double.isFinite(cap) ? plain(cap) : "unlimited"));
    lines.add("    seals_in_flight: " + settings.sealsInFlight());
    if (capacity.target().bundles()) {
      lines.add(
          "    # Sign a list for each destination, all together, %s after their first message."
              .formatted(ReportWording.millis(settings.listMs())));
      lines.add("    linger: " + plain(settings.lingerMs()) + "ms");
    }
    lines.add("verification:");
    lines.add("  policy: " + (mode == SignMode.SPLICED ? "deferred" : "eager"));
    if (mode == SignMode.SPLICED) {
      lines.add("  max_delay: 1d");
    }
    return String.join("\n", lines) + "\n";
  }

  /** A replay gives each server one core for each stage, so it plays the busier stage's share. */
  private static String replay(SignMode mode, Capacity.Sizing sizing, List<String> arguments) {
    List<String> words = new ArrayList<>(List.of("splicesig", "replay", "--real-time"));
    words.addAll(List.of("--mode", ReportWording.id(mode)));
    words.addAll(List.of("--target-rate", plain(sizing.targetRate() / queues(sizing))));
    double cap = sizing.settings().sealsPerSecond();
    if (Double.isFinite(cap)) {
      words.addAll(List.of("--seals-per-second", plain(cap)));
    }
    words.addAll(arguments);
    return words.stream().map(AdvisedSettings::quoted).collect(Collectors.joining(" "));
  }

  private static long queues(Capacity.Sizing sizing) {
    return Math.max(sizing.signingCores(), sizing.verifyingCores());
  }

  private static String plain(double value) {
    return ReportWording.exact(value).replace(",", "");
  }

  private static String quoted(String word) {
    return SAFE_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
