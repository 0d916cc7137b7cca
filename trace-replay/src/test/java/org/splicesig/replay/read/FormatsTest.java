package org.splicesig.replay.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.replay.read.Traces.files;
import static org.splicesig.replay.read.Traces.refuses;
import static org.splicesig.replay.read.Traces.summary;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.replay.trace.Summary;
import org.splicesig.replay.trace.TraceFiles;

/** One small trace, saved in many ways. */
class FormatsTest {
  private static final String[][] ROWS = {
    {"2024-01-31 10:00:00", "12", "7", "1706695200"},
    {"2024-01-31 10:00:01", "12", "7", "1706695201"},
    {"2024-01-31 10:00:01", "7", "12", "1706695201"},
    {"2024-01-31 10:01:40", "30", "7", "1706695300"}
  };
  private static final String CSV = "time,sender,recipient\n" + rows("T,S,R\n");

  /** Repeats a template in which T, S, R and E are the time, sender, recipient and epoch time. */
  private static String rows(String template) {
    StringBuilder text = new StringBuilder();
    for (String[] r : ROWS) {
      text.append(
          template.replace("T", r[0]).replace("S", r[1]).replace("R", r[2]).replace("E", r[3]));
    }
    return text.toString().replace('\'', '"');
  }

  private static String records(String template) {
    return rows(template + ",\n").replaceAll(",\n$", "");
  }

  static Stream<String> forms() {
    return Stream.of(
        "TIME;FROM;TO\r\n" + rows("T;S;R\r\n"),
        "To\tSender ID\tEvent Date\r" + rows("R\tS\tT\r"),
        "ts|src|dst\n" + rows("E|S|R\n"),
        "\"time\", \"sender\", \"recipient\"\n" + rows("'T', 'S', 'R'\n"),
        "sep=;\nMessages, 2024;;\nexported;2024-02-01;\n;;\ntime;from;to\n" + rows("T;S;R\n;;\n"),
        ",time,sender,recipient\n" + rows("0,T,S.0,R.0\n"),
        "time;sender;recipient\n" + rows("E,0;S,0;R,0\n"),
        "time,sender,recipient,type,text\n" + rows("T,S,R,sms,'a, ''b''\n# c'\n"),
        "time\tsender\trecipient\ttext\n" + rows("T\tS\tR\t'so' he said\n"),
        "time\tfrom\tto\ttext\n" + rows("T\tS\tR\t'two\nlines'\n"),
        "date,time,sender,recipient\n" + rows("T,S,R\n").replace(' ', ','),
        "date time sender recipient\n" + rows("T  S\tR\n"),
        "sender recipient time\n" + rows("S R 'T'\n"),
        "# it's \"odd\n% asym\n" + rows("S R E\n"),
        "# An edge list\n# time\tdst\tsrc\n" + rows("E\tR\tS\n#1706695200\t1\t2\n"),
        rows("T,S,R,\n"),
        "#Version: 1.0\n#Fields: date time c-ip to cs(User-Agent)\n" + rows("T S R a;b,c\n"),
        " time | sender | to\n------+---+---\n" + rows(" T | S | R\n") + "(4 rows)\n",
        "+---+\n| time | from | to |\n+---+\n" + rows("| T | S | R |\n") + "+---+\n",
        rows("level=info time='T' msg='to=1 \\'x' from=S to=R quiet\n"),
        rows("{'ts':{'$date':{'$numberLong':'E000'}},'from':{'$oid':'S'},'to':[{'$oid':'R'}]}\n"),
        rows("time,sender,recipient\nT,S,R\n"),
        rows("{'time':'T','sender':S,'recipient':'R'}\n\n"),
        rows("{\n 'meta': {'ts': E000},\n 'author': {'id': S, 'name': 'x'},\n 'to': [R]\n}\n"),
        "[" + records("{'timestamp':E.0,'from':S,'to':[{'id':R,'name':'x'}]}") + "]",
        "{\"users\":[{\"id\":1}],\"data\":{\"log\":[" + records("{'t':E,'from':S,'to':R}") + "]}}",
        "{\"date\":5,\"log\":[" + rows("{'t':E,'from':S,'to':R},") + "]}");
  }

  @ParameterizedTest
  @MethodSource("forms")
  void everyFormIsTheSameTrace(String text) throws IOException {
    assertEquals(summary(files(CSV)), summary(files(text)));
  }

  @Test
  void theFiguresAreRight() throws IOException {
    Duration second = Duration.ofSeconds(1);
    Duration start = Duration.between(Instant.EPOCH, Instant.parse("2024-01-31T10:00:00Z"));
    Duration span = Duration.ofSeconds(100);
    assertEquals(
        new Summary(
            4,
            0,
            0,
            0,
            3,
            2,
            3,
            0,
            0,
            0,
            0,
            start,
            true,
            span,
            second,
            1,
            span.minus(second),
            2,
            1,
            1),
        summary(files(CSV)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void encodings(String charset) throws IOException {
    assertEquals(
        summary(files(CSV)),
        summary(files(CSV.getBytes(charset)).encoding(Charset.forName(charset))));
    if (!charset.equals("UTF-8")) {
      refuses(files(CSV.getBytes(charset)), "not text in UTF-8", "--encoding");
    }
    assertEquals(summary(files(CSV)), summary(files(("\ufeff" + CSV).getBytes(charset))));
  }

  @Test
  void anotherEncodingMattersOnlyInIds() throws IOException {
    byte[] text = "time,sender,text\n1,a,caf\u00e9".getBytes(ISO_8859_1);
    byte[] ids = "time,sender\n1,\u00e9\n2,\u00e8".getBytes(ISO_8859_1);
    assertEquals(1, summary(files(text)).messages());
    refuses(files(ids), "line 2", "--encoding");
    assertEquals(2, summary(files(ids).encoding(ISO_8859_1)).senders());
  }

  @Test
  void gzipIsReadToItsLastMember() throws IOException {
    byte[] member = Traces.gzip(CSV);
    TraceFiles piped =
        new TraceFiles()
            .add(
                "pipe",
                () ->
                    new SequenceInputStream(
                        new ByteArrayInputStream(member), new ByteArrayInputStream(member)));
    assertEquals(8, summary(piped).messages());
    refuses(files(Arrays.copyOf(member, member.length - 12)), "cut short");
  }

  @Test
  void zstdIsReadToItsLastFrame() throws IOException {
    byte[] frame = Zstd.compress(CSV.getBytes(ISO_8859_1));
    byte[] two = Arrays.copyOf(frame, 2 * frame.length);
    System.arraycopy(frame, 0, two, frame.length, frame.length);
    assertEquals(8, summary(files(two)).messages());
    Traces.says(files(frame), "zstd");
    for (int kept = frame.length + 1; kept < two.length; kept++) {
      refuses(files(Arrays.copyOf(two, kept)));
    }
  }

  @Test
  void otherFormatsAreNamedWithAWayToConvert() throws IOException {
    refuses(files(zip("[Content_Types].xml")), "xlsx", "CSV");
    refuses(files(zip("trace.csv")), "zip archive", "unzip");
    refuses(files("PAR1\25\4"), "Parquet", "duckdb");
    refuses(files(Traces.gzip("a.csv" + "\0".repeat(252) + "ustar\0")), "tar archive", "tar -xf");
  }

  private static byte[] zip(String entry) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      zip.putNextEntry(new ZipEntry(entry));
    }
    return bytes.toByteArray();
  }

  @Test
  void partsMayDifferInFormatButNotInKind() throws IOException {
    Summary whole = summary(files(CSV, "", "time\n", rows("{'ts':E,'user':S,'to':R}\n")));
    assertEquals(8, whole.messages());
    assertEquals(3, whole.users());
    refuses(files(CSV, "time,sender\n5,a"), "part2", "counts from a start");
    refuses(files(CSV, "time,Absender\n2024-01-01,a"), "part2", "--sender");
  }

  @Test
  void twoTimedArraysNeedAChoice() throws IOException {
    String text = "{\"a\":[{\"time\":1}],\"b\":{\"c\":[{\"time\":1},{\"time\":2}]}}";
    refuses(files(text), "--array a or --array b.c");
    refuses(files(text).array("z"), "'z'", "--array b.c");
    assertEquals(2, summary(files(text).array("b.c")).messages());
  }

  @Test
  void whatIsNotATraceIsNamed() {
    refuses(files(""), "no rows");
    refuses(files("time,sender\n"), "no rows");
    refuses(files("[]"), "no rows");
    refuses(files("PK\3\4 and more"), "not text");
    refuses(files("<!DOCTYPE html>\n<p>404"), "HTML");
    refuses(files("[{\"time\":1},\n{\"time\":"), "line 2", "cut short");
  }

  /** Each of these lines leaves a quote open, whether or not one was open before it. */
  @Test
  void quotesThatNeverCloseAreFollowedOnce() throws IOException {
    String text = "time,sender\n1,a\n" + "a\",\"b\n".repeat(20_000) + "2,b\"\"c\n";
    assertEquals(20_000, summary(files(text).skipBadRows()).skippedRows());
    String mended = "time,text\n1,a\n2,\"b\n3,c\n4,\"d\ne\"\n";
    assertEquals(3, summary(files(mended).skipBadRows()).messages());
  }

  @Test
  void aLongRunAfterAClockIsNotPartOfIt() {
    String line = "1/1/2020 1:00" + " am".repeat(300_000) + "\n";
    refuses(files("time\n" + line).delimiter(' '), "line 2", "300,000 cells");
  }

  @Test
  void manyLateFieldsChangeNoRole() throws IOException {
    StringBuilder text = new StringBuilder("{\"time\":1}\n".repeat(1000));
    for (int i = 0; i < 400; i++) {
      text.append("{\"time\":1,\"a").append(i).append(".size\":1}\n");
    }
    Traces.says(files(text.toString()), "size: none");
  }

  @Test
  void limitsAreRefused() {
    StringBuilder hosts = new StringBuilder("time,sender\n");
    for (int i = 0; i <= Limits.DOMAINS; i++) {
      hosts.append("1,a@").append(i).append('\n');
    }
    refuses(files(hosts.toString()), "250,000 domains");
    refuses(files("time\n1\n" + "9".repeat(Limits.ROW_CHARS + 1)), "line 3 is longer");
    refuses(files("[".repeat(1000)), "past a limit");
    refuses(files("time,to\n1," + "a;".repeat(Limits.RECIPIENTS + 1)), "10,000 recipients");
    refuses(files("time,size\n1,1073741825"), "line 2", "1 GiB");
    refuses(files("time\n1900-01-01\n2024-01-01"), "hundred years");
  }
}
