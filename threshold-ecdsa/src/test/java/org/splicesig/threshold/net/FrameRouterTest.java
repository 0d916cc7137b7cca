package org.splicesig.threshold.net;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.threshold.protocol.Frame;

class FrameRouterTest {
  private static final List<Contact> PARTIES =
      Stream.of("a", "b", "c")
          .map(name -> new Contact(name, ByteString.copyFromUtf8(name), null))
          .toList();

  private final FrameRouter router =
      new FrameRouter(
          new MemberDirectory(PARTIES, List.of(), 2), 1, new MemberChannels(4, party -> null));

  private static ByteString run(int number) {
    return ByteString.copyFrom(ByteBuffer.allocate(32).putInt(number).array());
  }

  private void arrive(int run, int from, int bytes) {
    router.take(new Frame(run(run), 1, from, 1, ByteString.copyFrom(new byte[bytes])));
  }

  private int waiting(int run) throws Exception {
    int frames = 0;
    try (RunMailbox line = router.open(run(run), List.of(2, 3), 0)) {
      while (true) {
        line.take();
        frames++;
      }
    } catch (RunStalledException none) {
      return frames;
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 256", "131072, 32"})
  void aFloodOfEarlyFramesPushesOutOnlyItsSendersOwn(int bytes, int kept) throws Exception {
    arrive(0, 2, bytes);
    for (int run = 0; run <= kept; run++) {
      arrive(run, 3, bytes);
    }
    assertEquals(List.of(1, 1, 1), List.of(waiting(0), waiting(1), waiting(kept)));
  }

  @Test
  void aRunKeepsFewFramesFromEachPeerAndNamesWhoIsMissing() throws Exception {
    for (int i = 0; i < 20; i++) {
      arrive(0, 2, 1);
    }
    assertEquals(6, waiting(0));
    arrive(1, 2, 1);
    try (RunMailbox line = router.open(run(1), List.of(2, 3), 0)) {
      line.take();
      assertEquals(
          "no message came in time from c",
          assertThrows(RunStalledException.class, line::take).getMessage());
    }
  }
}
