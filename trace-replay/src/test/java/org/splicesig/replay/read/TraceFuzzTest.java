package org.splicesig.replay.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.DateOrder;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Summary;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.TraceException;
import org.splicesig.replay.trace.TraceFiles;

/** The fuzz target for traces. */
class TraceFuzzTest {
  enum Form {
    TRACE,
    /** Lines of options come first, and a form feed before each input. */
    TRACE_WITH_OPTIONS
  }

  private static final List<String> TIMES =
      List.of(
          "2024-01-31T10:00:00.123+01:00",
          "\"Wed, 31 Jan 2024 10:00:00 -0800 (PST)\"",
          "[31/Jan/2024:10:00:00 +0000]",
          "\"January 31st, 2024 at 1:05 p.m. EST\"",
          "20240131T100000Z",
          "31.01.24 10:00",
          "1.706695201E9",
          "1706695200123456789",
          "\"1,706,695,200.5\"",
          "0.25");

  List<byte[]> seeds(Form form) throws IOException {
    if (form == Form.TRACE_WITH_OPTIONS) {
      return bytes(
          Stream.of(
              "format=%d/%m/%Y %H:%M:%S.%f %z\ftime,from\n31/01/2024 10:00:00.5 +0100,a",
              "format=yyyy-MM-dd hh:mm a z\nskip=\ftime\n2024-01-31 10:00 AM PST\nbad",
              "format=excel\nzone=\ncomma=\ftime;size\n45322,5;1.024",
              "format=millis\nheader=n\ndelimiter=|\nTIME=2\nSENDER=1\nRECIPIENT=none\fa|5|b\nb|6|a",
              "order=d\nzone=\nlatin=\nheader=y\ftime,to\n31/03/24 02:30,a\ftime,to\n01/04/24,b",
              "pattern=^(?<time>\\S+ +\\d+ \\S+) <(?<nick>[^>]{1,9})>\nyear=\fDec 31 23:59:59 <a> b",
              "CONVERSATION=:file\ftime,user\n1,a\ftime,user\n2,b",
              "array=m\nCONVERSATION=:array\f[{\"m\":[{\"t\":1}]},{\"m\":[{\"t\":2}]}]",
              "array=a.b\nTIME=m.w\nEVENT=k\f{\"a\":{\"b\":[{\"m\":{\"w\":1},\"k\":\"post\"}]}}"));
    }
    List<byte[]> seeds = new ArrayList<>(bytes(FormatsTest.forms()));
    seeds.addAll(bytes(TIMES.stream().map(time -> "time,from\n" + time + ",a\n")));
    seeds.addAll(
        bytes(
            Stream.of(
                "date,from,to,cc\n1/2/2010,A <a@x.example>,\"b@y.example; c\",\"['d']\"\n13/2/2010,b,a,",
                "192.0.2.1 - - [31/Jan/2024:10:00:00 +0000] \"GET / HTTP/1.1\" 200 5 \"-\" \"a\"",
                "Jan 31, 2024 @ 10:00:00.5 https://a.example/@b",
                "ts_ms,user,event,room,size\n5,a,login,,\n7,a,post,#r,15\n9,a,logout,,")));
    seeds.add("time\n1\n".getBytes(UTF_16));
    seeds.add(Traces.gzip("time\n1\n"));
    seeds.add(Zstd.compress("time\n1\n".getBytes(UTF_8)));
    return seeds;
  }

  private static List<byte[]> bytes(Stream<String> texts) {
    return texts.map(text -> text.getBytes(UTF_8)).toList();
  }

  boolean accepts(Form form, byte[] input) throws IOException {
    TraceFiles files = form == Form.TRACE ? Traces.files(input) : withOptions(input);
    try (Trace trace = files.read()) {
      assertWellFormed(trace);
      return true;
    } catch (TraceException e) {
      assertFalse(e.getMessage().isBlank() || e.remedy().isBlank());
      return false;
    }
  }

  private static TraceFiles withOptions(byte[] input) {
    String[] parts = new String(input, UTF_8).split("\f", 4);
    TraceFiles files =
        Traces.files(Arrays.copyOfRange(parts, Math.min(1, parts.length - 1), parts.length));
    for (String line : parts[0].split("\n", 16)) {
      int equals = line.indexOf('=');
      if (equals > 0) {
        set(files, line.substring(0, equals), line.substring(equals + 1));
      }
    }
    return files;
  }

  private static void set(TraceFiles files, String option, String value) {
    switch (option) {
      case "format" -> files.timeFormat(value);
      case "array" -> files.array(value);
      case "pattern" -> files.pattern(value);
      case "year" -> files.year(value.isEmpty() ? 2024 : value.hashCode());
      case "zone" -> files.zone(ZoneId.of("Europe/Berlin"));
      case "order" -> files.dateOrder(value.equals("d") ? DateOrder.DMY : DateOrder.MDY);
      case "comma" -> files.decimalComma(value.isEmpty());
      case "header" -> files.header(value.equals("y"));
      case "latin" -> files.encoding(ISO_8859_1);
      case "skip" -> files.skipBadRows();
      case "delimiter" -> files.delimiter((value.replaceAll("[\"\r\n]", "") + " ").charAt(0));
      case "TIME", "SENDER", "RECIPIENT", "CONVERSATION", "SIZE", "EVENT" ->
          files.column(Column.valueOf(option), value);
      default -> {}
    }
  }

  /** What {@link Trace} and {@link Event} promise, on which a replay relies. */
  private static void assertWellFormed(Trace trace) throws IOException {
    List<Event> events = new ArrayList<>();
    trace.forEach(events::add);
    assertEquals(0, events.get(0).nanos());
    long last = 0;
    BitSet users = new BitSet();
    for (Event event : events) {
      assertTrue(event.nanos() >= last && event.nanos() <= Limits.SPAN_NANOS, "time");
      assertTrue(
          event.conversation() >= Event.NONE && event.conversation() < trace.conversations());
      assertTrue(event.size() >= Event.NONE && event.size() <= Limits.SIZE, "size");
      assertEquals(event.recipients().length, IntStream.of(event.recipients()).distinct().count());
      IntStream.of(event.recipients()).forEach(users::set);
      if (event.sender() != Event.NONE) {
        users.set(event.sender());
      }
      last = event.nanos();
    }
    assertEquals(trace.users(), users.length());
    assertEquals(trace.users(), users.cardinality(), "the users' numbers have a gap");
    assertTrue(trace.resolutionNanos() > 0);
    assertTrue(Summary.of(trace).messages() > 0);
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAccepted(Form form) throws Exception {
    for (byte[] seed : seeds(form)) {
      assertTrue(accepts(form, seed), () -> HexFormat.of().formatHex(seed));
    }
  }
}
