package org.splicesig.replay.report;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Replay;

/**
 * Formats results as text, JSON, CSV or HTML. Each format escapes any text that came from a trace.
 * The methods keep no state, so any thread may call them.
 */
public final class Reports {
  private Reports() {}

  /** Returns lines of at most 100 columns for a terminal, each ending in a line feed. */
  public static String text(Replay replay) {
    return TextReport.of(
        replay.basis(), List.of(ModeTables.runs(replay)), Recommendation.of(replay));
  }

  /**
   * Returns the same for a search, and then any settings, which are not wrapped.
   *
   * @param arguments those that give {@code replay} the same trace, servers and keys
   */
  public static String text(Capacity capacity, List<String> arguments) {
    AdvisedSettings settings = AdvisedSettings.of(capacity, arguments);
    return TextReport.of(
            capacity.basis(),
            List.of(
                ModeTables.limits(capacity),
                ModeTables.busiest(capacity),
                ModeTables.fleet(capacity)),
            Recommendation.of(capacity))
        + (settings == null ? "" : TextReport.settings(capacity, settings));
  }

  /**
   * Writes {@code runs}, {@code basis} and {@code recommendation} into an open object.
   *
   * @throws IOException if the generator cannot write
   */
  public static void json(Replay replay, JsonGenerator json) throws IOException {
    Schemas.REPLAY.writeFields(replay, json);
  }

  /**
   * Writes a search's keys into an open object.
   *
   * @throws IOException if the generator cannot write
   */
  public static void json(Capacity capacity, List<String> arguments, JsonGenerator json)
      throws IOException {
    Schemas.capacity(arguments).writeFields(capacity, json);
  }

  /** Returns a header and one row for each mode, as in RFC 4180. */
  public static String csv(Replay replay) {
    return CsvReport.of(Schemas.RUN, replay.runs(), Schemas.REPLAY, replay);
  }

  /** Returns a header and one row for each mode, as in RFC 4180. */
  public static String csv(Capacity capacity, List<String> arguments) {
    return CsvReport.of(Schemas.MODE, capacity.modes(), Schemas.capacity(arguments), capacity);
  }

  /**
   * Returns a page, to be saved as UTF-8, that runs no script and loads nothing.
   *
   * @param capacity the same trace's limits, or null if they were not searched for
   */
  public static String html(Replay replay, @Nullable Capacity capacity) {
    return HtmlReport.of(replay, capacity);
  }

  /** Returns such a page for a search, which opens with its answer and ends with its settings. */
  public static String html(Capacity capacity, List<String> arguments) {
    return HtmlReport.of(capacity, arguments);
  }
}
