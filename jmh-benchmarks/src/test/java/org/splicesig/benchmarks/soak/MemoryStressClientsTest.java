package org.splicesig.benchmarks.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.grpc.Server;
import io.grpc.netty.NettyServerBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.service.SplicesigServer;

class MemoryStressClientsTest {
  @TempDir Path dir;

  @Test
  void theServersMetricsShowEachTrouble() throws Exception {
    SoakServerFiles site = new SoakServerFiles(dir);
    try (SplicesigServer server = SplicesigServer.fromFile(site.configuration).start();
        MemoryStressClients clients = new MemoryStressClients(site, server.address())) {
      // The capped key's first seal is allowed, and a cold server may be past a deadline before it
      // has queued the call.
      int rounds = 0;
      MemoryStressClients.Counts counts;
      do {
        clients.startRounds();
        assertEquals(0, clients.finish());
        assertTrue(++rounds <= 30, "the server has not counted the troubles");
        counts = MemoryStressClients.Counts.of(ServerMetrics.read(site));
      } while (counts.timedOut() < ShortDeadlineClient.ITEMS
          || counts.cancelled() < CancellingClient.ITEMS);
      assertEquals((long) rounds * ManyKeysClient.ITEMS, counts.streamNames());
      assertEquals(
          Math.min(rounds * ManyKeysClient.KEYS_PER_ROUND, SoakServerFiles.MANY_KEYS),
          counts.keysUsed());
    }
  }

  @Test
  void aFailedCallIsCounted() throws Exception {
    Server server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .build()
            .start();
    InetSocketAddress address = (InetSocketAddress) server.getListenSockets().get(0);
    try (MemoryStressClient cancelling = new CancellingClient(new SoakServerFiles(dir), address);
        MemoryStressClient manyKeys = new ManyKeysClient(address)) {
      cancelling.startRound();
      manyKeys.startRound();
      assertEquals(2, cancelling.finish(), "the round, and the item that should have waited");
      assertEquals(1, manyKeys.finish());
    } finally {
      server.shutdownNow();
    }
  }
}
