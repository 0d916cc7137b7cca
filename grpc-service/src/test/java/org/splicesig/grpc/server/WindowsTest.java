package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;

/** What a client may send ahead, as read from the server's HTTP/2 window updates. */
class WindowsTest extends ServiceFixture {
  /** The update that takes HTTP/2's first window to the server's. */
  private static final int AT_START = CallAdmission.WINDOW_BYTES - 65_535;

  private static SignRequest frame(int items, int messageBytes) {
    SignItem item =
        SignItem.newBuilder().setMessage(ByteString.copyFrom(new byte[messageBytes])).build();
    return SignRequest.newBuilder().addAllItems(Collections.nCopies(items, item)).build();
  }

  private RawConnection connect(long memoryBytes) throws IOException {
    limits = new ServiceSettings.Limits(1 << 20, 10_000, 4 << 20, memoryBytes);
    start();
    return new RawConnection(service.addresses().service());
  }

  @ParameterizedTest
  @CsvSource({"400, 100", "1, 20000"})
  void smallItemsOrSmallFramesWidenNothing(int items, int messageBytes) throws IOException {
    try (RawConnection raw = connect(64 << 20)) {
      raw.open(Methods.SIGN_STREAM);
      raw.send(frame(items, messageBytes));
      assertEquals(Map.of(0, AT_START), raw.awaitResponse());
    }
  }

  @Test
  void largeItemsWidenTheirOwnStreamAndTheConnectionOnce() throws IOException {
    try (RawConnection raw = connect(64 << 20)) {
      raw.open(Methods.SIGN_STREAM); // Stream 1 stays idle.
      raw.open(Methods.SIGN_STREAM);
      int widened = CallAdmission.EXTRA_WINDOW_BYTES + raw.send(frame(4, 10_000));
      Map<Integer, Integer> expected = Map.of(0, AT_START + widened, 3, widened);
      assertEquals(expected, raw.awaitResponse());
      raw.send(frame(4, 10_000));
      assertEquals(expected, raw.awaitResponse());
      assertTrue(heldBytes() > CallAdmission.EXTRA_WINDOW_BYTES);
    }
  }

  @Test
  void aBacklogOfRequestsDoesNotKeepAWindowNarrow() {
    MemoryBudget budget = new MemoryBudget(64 << 20, time, Runnable::run);
    assertTrue(budget.receive(new MemoryBudget.Account(), 20 << 20));
    assertTrue(budget.receiveWindow(new MemoryBudget.Account(), CallAdmission.EXTRA_WINDOW_BYTES));
  }

  @Test
  void aStreamWithNoSpareRoomIsServedWithTheNarrowWindow() throws IOException {
    // A lone client's share of a quarter of this is 2 MiB, which pays for one stream.
    try (RawConnection raw = connect(16 << 20)) {
      raw.open(Methods.SIGN_STREAM);
      raw.send(frame(4, 10_000));
      assertTrue(raw.awaitResponse().get(1) >= CallAdmission.EXTRA_WINDOW_BYTES);
      raw.open(Methods.SIGN_STREAM);
      raw.send(frame(4, 10_000));
      assertNull(raw.awaitResponse().get(3));
    }
  }
}
