package org.splicesig.replay.trace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import it.unimi.dsi.fastutil.HashCommon;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.wave.WavePopulation;
import org.splicesig.replay.wave.WaveTraffic;

/**
 * A generated trace with the statistics of the paper's Google Wave trace, at a steady 81 messages
 * an hour for each user. The same settings give the same events on any platform. Memory follows the
 * number of users and not the length. Immutable and thread-safe.
 */
public final class WaveTrace implements Trace {
  /** The most users that a trace may have. */
  static final int MAX_USERS = 5_000_000;

  /** The longest that a trace may be: ten years. */
  static final Duration MAX_DURATION = Duration.ofDays(3650);

  private static final long MILLISECOND = 1_000_000;
  private static final long UNLIMITED = Long.MAX_VALUE;
  private static final int CSV_CHUNK_BYTES = 1 << 16;

  private final WavePopulation population;
  private final long periodMillis;
  private final long messages;
  private final long seed;

  private WaveTrace(int users, long periodMillis, long messages, long seed) {
    this.population = new WavePopulation(users, seed);
    this.periodMillis = periodMillis;
    this.messages = messages;
    this.seed = seed;
  }

  /**
   * Returns a trace whose messages all come before the duration has passed.
   *
   * @throws IllegalArgumentException unless users are from 1 to 5,000,000, and the duration is
   *     positive and at most ten years
   */
  public static WaveTrace of(int users, Duration duration, long seed) {
    checkUsers(users);
    if (duration.isNegative() || duration.isZero() || duration.compareTo(MAX_DURATION) > 0) {
      throw new IllegalArgumentException("duration must be more than 0, and at most ten years");
    }
    return new WaveTrace(users, duration.plusNanos(MILLISECOND - 1).toMillis(), UNLIMITED, seed);
  }

  /**
   * Returns a trace with exactly this number of messages, however long they take.
   *
   * @throws IllegalArgumentException unless users are from 1 to 5,000,000, and messages from 1 to
   *     ten years of theirs
   */
  public static WaveTrace ofMessages(int users, long messages, long seed) {
    checkUsers(users);
    long most = (long) (MAX_DURATION.toMillis() / WaveTraffic.MILLIS_PER_MESSAGE * users);
    if (messages < 1 || messages > most) {
      throw new IllegalArgumentException(
          String.format(
              Locale.ROOT,
              "messages must be from 1 to %,d, which is ten years of these users",
              most));
    }
    return new WaveTrace(
        users, (long) (WaveTraffic.MILLIS_PER_MESSAGE * messages / users), messages, seed);
  }

  private static void checkUsers(int users) {
    if (users < 1 || users > MAX_USERS) {
      throw new IllegalArgumentException(
          String.format(Locale.ROOT, "users must be from 1 to %,d", MAX_USERS));
    }
  }

  private WaveTraffic traffic() {
    long endMillis = messages == UNLIMITED ? periodMillis : UNLIMITED;
    return new WaveTraffic(population, periodMillis, endMillis, messages);
  }

  @Override
  public void forEach(Consumer<Event> action) {
    traffic().forEach(action);
  }

  /**
   * Writes the header {@code time,sender,conversation,size} and rows such as {@code
   * 1.250,u17,w4,180}, with times in seconds. It neither flushes nor closes the stream.
   *
   * @return the number of messages
   * @throws IOException if the stream fails
   */
  public long writeCsv(OutputStream out) throws IOException {
    StringBuilder text = new StringBuilder("time,sender,conversation,size\n");
    WaveTraffic traffic = traffic();
    long rows = 0;
    for (Event event; (event = traffic.next()) != null; rows++) {
      long millis = event.nanos() / MILLISECOND;
      long fraction = millis % 1000;
      text.append(millis / 1000);
      text.append(fraction < 10 ? ".00" : fraction < 100 ? ".0" : ".").append(fraction);
      text.append(",u").append(event.sender()).append(",w").append(event.conversation());
      text.append(',').append(event.size()).append('\n');
      if (text.length() >= CSV_CHUNK_BYTES) {
        out.write(text.toString().getBytes(US_ASCII));
        text.setLength(0);
      }
    }
    out.write(text.toString().getBytes(US_ASCII));
    return rows;
  }

  @Override
  public int users() {
    return population.users();
  }

  @Override
  public int conversations() {
    return population.waves();
  }

  @Override
  public long fingerprint(int user) {
    return HashCommon.murmurHash3(user + 1L);
  }

  @Override
  public @Nullable String domain(int user) {
    return null;
  }

  @Override
  public long resolutionNanos() {
    return MILLISECOND;
  }

  @Override
  public String name() {
    return "generated Wave-like trace";
  }

  @Override
  public List<String> understanding() {
    String length =
        messages == UNLIMITED
            ? BigDecimal.valueOf(periodMillis, 3).stripTrailingZeros().toPlainString() + " s"
            : String.format(Locale.ROOT, "%,d messages", messages);
    return List.of(
        String.format(
            Locale.ROOT, "generated, not recorded: %,d users, %s, seed %d", users(), length, seed),
        "modelled on Google Wave; message sizes and independent co-writers are assumed");
  }

  @Override
  public void close() {}
}
