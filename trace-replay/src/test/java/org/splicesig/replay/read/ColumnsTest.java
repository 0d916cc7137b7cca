package org.splicesig.replay.read;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.splicesig.replay.read.Traces.events;
import static org.splicesig.replay.read.Traces.files;
import static org.splicesig.replay.read.Traces.refuses;
import static org.splicesig.replay.read.Traces.says;
import static org.splicesig.replay.read.Traces.summary;
import static org.splicesig.replay.trace.Event.Kind.LOGIN;
import static org.splicesig.replay.trace.Event.Kind.LOGOFF;
import static org.splicesig.replay.trace.Event.Kind.MESSAGE;

import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Summary;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.TraceFiles;

/** What columns and cells mean. */
class ColumnsTest {
  private static TraceFiles json(String text) {
    return files(text.replace('\'', '"'));
  }

  @Test
  void matrixEvents() throws IOException {
    String text =
        """
        {'chunk': [
          {'type': 'm.room.message', 'event_id': '$1', 'sender': '@a:A.example:8448',
           'room_id': '!r:a.example', 'origin_server_ts': 1706722800001,
           'content': {'info': {'size': 9}}},
          {'type': 'm.room.message', 'event_id': '$2', 'sender': '@b:b.example',
           'room_id': '!r:a.example', 'origin_server_ts': 1706722800002}]}""";
    try (Trace trace = json(text).read()) {
      assertEquals("a.example:8448", trace.domain(0));
      assertEquals("b.example", trace.domain(1));
      assertEquals(1, trace.conversations());
      assertEquals(0, Summary.of(trace).sizedMessages());
    }
  }

  @Test
  void slackMessages() throws IOException {
    String text =
        """
        {'ts':'1706722800.000100','user':'U1','channel':'C1','edited':{'ts':'5','user':'U2'}}
        {'ts':'1706722801.000200','user':'U1','channel':'C1','thread_ts':'1706722800.000100'}""";
    assertEquals(1_000_100_000, events(json(text)).get(1).nanos());
    assertEquals(1, summary(json(text)).users());
  }

  @Test
  void mail() throws IOException {
    String text =
        """
        Date,From,To,Cc,Size
        "Wed, 31 Jan 2024 17:40:00 GMT",Al <AL@x.org>,"Doe, Jo <j@y.org>, k@y.org",j@y.org,"1,234"
        "Wed, 31 Jan 2024 17:41:00 GMT",al@x.org,,,
        """;
    List<Event> events = events(files(text));
    assertArrayEquals(new int[] {1, 2}, events.get(0).recipients());
    assertArrayEquals(new int[0], events.get(1).recipients());
    assertEquals(List.of(1234, Event.NONE), events.stream().map(Event::size).toList());
    assertEquals(1, summary(files(text)).senders());
    assertEquals(2, summary(files(text)).domains());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a;b",
        "a, b",
        "a|b",
        "['a', 'b']",
        "a@x b@x",
        "1 2",
        "Doe, J; Roe, A",
        "Jo; Al <a@x>",
        "a;b;undisclosed-recipients:;"
      })
  void twoRecipients(String cell) throws IOException {
    assertEquals(2, summary(files("time\tto\n1\t" + cell)).recipients());
  }

  @Test
  void idsKeepTheirFingerprints() throws IOException {
    try (Trace one = files("time,sender\n1,12\n2,012").read();
        Trace two = files("time,sender\n1,012\n2,1.2E+01").read()) {
      assertEquals(one.fingerprint(0), two.fingerprint(1));
      assertNotEquals(one.fingerprint(0), one.fingerprint(1));
    }
    refuses(files("time,sender\n1,4.47912E+11"), "lost its last digits");
  }

  @Test
  void idsAreEqualUnderUnicodeNormalisation() throws IOException {
    String text = "time,from\n1,Zo\u00eb A\n2,Zoe\u0308 A\n3,Zo\u00eb\u00a0\uff21\n4,Zoe A";
    assertEquals(2, summary(files(text)).senders());
  }

  @Test
  void aPointInASizeMayMarkThousands() throws IOException {
    assertEquals(2100, summary(files("time;size\n1;100\n2;2.000")).bytes());
    assertEquals(
        2001, summary(files("time;size\n" + "1;0\n".repeat(1000) + "1;1\n2;2.000")).bytes());
    assertEquals(2002, summary(files("time;size\n1;2000.000\n2;2.000")).bytes());
    refuses(files("time;size\n1;100.000\n2;2.000"), "--decimal-mark");
  }

  @Test
  void loginsComeFromAnEventColumn() throws IOException {
    String text = "time,user,type,event\n1,a,x,Log-in\n2,a,y,send\n3,a,x,logout";
    assertEquals(
        List.of(LOGIN, MESSAGE, LOGOFF), events(files(text)).stream().map(Event::kind).toList());
    assertEquals(3, summary(files(text).column(Column.EVENT, "none")).messages());
    refuses(files("time,user,event\n1,a,login"), "no messages");
  }

  @Test
  void aRoomMayStartARowWithAHash() throws IOException {
    assertEquals(2, summary(files("channel,time\n#a,1\n# a note, 2\n#b,3")).conversations());
    refuses(files("sender,time\na,1\n#b,2"), "line 3", "comment");
  }

  @Test
  void doubtNamesTheFlag() throws IOException {
    refuses(files("time,timestamp\n1,2"), "'time', 'timestamp'", "--time");
    refuses(files("time,from,author\n1,a,b"), "--sender");
    refuses(files("a,b\n1,2"), "--time");
    refuses(files("time\n1").column(Column.SIZE, "nope"), "'nope'", "--size");
    refuses(json("{'time':1}").column(Column.SIZE, "nope"), "'nope'", "--size");
    refuses(files("5,3,4\n2,4,3"), "--time");
    refuses(files("1706722800,a,r1\n1706722801,b,r1"), "--conversation");
    refuses(files("0,1,2\n1706722800,a,b"), "--no-header");
    refuses(files("1,a\ntime,sender\n2,b"), "line 1", "above the header");
    says(files("time,from,author\n1,a,b").column(Column.SENDER, "3"), "sender: 'author'");
    says(files("Zeitpunkt;Absender\n2024-01-31;a"), "not used: 'Absender'");
  }

  @Test
  void aMessageMayLackASenderButALoginMayNot() throws IOException {
    String text = "time,sender,event\n1,a,post\n2,,post\n";
    assertEquals(Event.NONE, events(files(text)).get(1).sender());
    says(files(text), "no sender: 1 message");
    refuses(files(text + "3,,login\n"), "line 4", "no sender");
  }

  @ParameterizedTest
  @CsvSource({
    "sender, user",
    "sender, source",
    "user, nick",
    "actor, account",
    "user_id, user_name",
    "room, thread",
    "group, topic",
    "to, target",
    "size, len",
    "ts, sent",
    "created, received"
  })
  void thePlainerNameIsTakenInEitherOrder(String plain, String vague) throws IOException {
    String time = plain.matches("ts|created") ? "" : "time";
    says(
        files(time + ",%s,%s\n,1,2\n".formatted(plain, vague).replace("\n,", "\n5,")),
        "not used: " + (time.isEmpty() ? "column 1, '" : "'") + vague);
    says(files(time + ",%s,%s\n5,1,2\n".formatted(vague, plain)), ": '" + plain + "'");
  }

  @Test
  void aSparseFieldDoesNotRuleOutAFullOne() {
    refuses(files("time,from,user\n1,a,x\n2,,y\n3,,z\n"), "--sender from or --sender user");
  }

  @Test
  void flagsChooseByPositionWhereANameWouldNot() {
    refuses(files("time,from,from\n1,a,b\n"), "--sender 2 or --sender 3 or --sender none");
  }

  @Test
  void risingUnixTimesNeedNoKnownName() throws IOException {
    String rows =
        IntStream.range(0, 10)
            .mapToObj(i -> "7,170672280" + i + "\n")
            .collect(Collectors.joining());
    says(files("a,b\n" + rows), "time: 'b', seconds since 1970");
    says(json("{'log':[{'k':5}]}").column(Column.TIME, "1"), "time: 'k'");
  }

  @Test
  void aFieldMayFirstAppearLate() throws IOException {
    String early = "{'time':1,'user':'a'}\n".repeat(1500);
    assertEquals(1, summary(json(early + "{'time':2,'user':'a','to':'b'}")).recipients());
    refuses(json(early + "{'time':2,'sender':'b'}"), "line 1501", "--sender");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"x,z,5", ",z,5", "2,#REF!,5", "2,z,-1", "2,z,1.5", "2,z", "2,z,5,6", "2,\"z,5"})
  void aBadRowIsNamedOrCounted(String row) throws IOException {
    String text = "time,sender,size\n1,a,5\n" + row + "\n3,\"b\",5\n4,a,5\n";
    refuses(files(text), "part1: line 3: ", "--skip-bad-rows");
    Summary summary = summary(files(text).skipBadRows());
    assertEquals(3, summary.messages());
    assertEquals(1, summary.skippedRows());
    assertEquals(2, summary.users());
  }

  @Test
  void aBrokenJsonLineCanBeSkipped() throws IOException {
    String text = "{'time':1,'us\n{'time':2}\n[3]\n{'time':4}\n";
    refuses(json(text), "line 1");
    assertEquals(2, summary(json(text).skipBadRows()).skippedRows());
  }
}
