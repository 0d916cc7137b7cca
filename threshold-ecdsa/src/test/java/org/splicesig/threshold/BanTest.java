package org.splicesig.threshold;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.SignQueue;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.proto.v1.Proposal;
import org.splicesig.proto.v1.SignHeadRequest;
import org.splicesig.proto.v1.SignHeadResponse;
import org.splicesig.threshold.net.ThresholdRpc;

class BanTest extends GroupFixture {
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aBanEndsTheSealAndOutlivesARestartAndARestoredShare(int round) throws Exception {
    makeGroup(2, 3);
    byte[] backup = Files.readAllBytes(file(2).path());
    Rogue cheat = new Rogue(this, 1);
    start(2);
    SignQueue queue = queue(coordinator().build());
    sign(queue);
    // With the third party there, a retry would succeed.
    start(3);
    if (round == 2) {
      // The file that the party holds open loses its name.
      Files.move(
          Files.copy(file(2).bans(), dir.resolve("copy")),
          file(2).bans(),
          StandardCopyOption.ATOMIC_MOVE);
    }
    cheat.frames = Rogue.spoiling(round);
    fails(queue, "p2 has banned p1 for cheating");
    assertEquals(0, journalled(3));
    assertEquals(List.of("p1"), bannedBy(2));

    stop(2);
    Files.write(file(2).path(), backup);
    start(2);
    assertEquals(List.of("p1"), bannedBy(2));
    SignHeadRequest again = request(head(System.currentTimeMillis(), 1), 0, 1, 2);
    assertEquals(
        1, as(SERVICE).call(2, ThresholdRpc.SIGN_HEAD, again, LONG.toNanos()).join().getBanned());
  }

  @Test
  void laterSealsAndLaterCoordinatorsAvoidThePair() throws Exception {
    makeGroup(2, 3);
    Rogue cheat = new Rogue(this, 1);
    cheat.frames = Rogue.spoiling(1);
    start(2);
    SignQueue queue = queue(coordinator().build());
    fails(queue, "p2 has banned p1");
    fails(queue, "no 2 of the group's 3 parties could sign together", "p2 has banned p1");
    fails(queue(coordinator().build()), "no 2 of", "p2 has banned p1");
    assertEquals(1, cheat.asked.size());

    // The ban is the pair's alone.
    cheat.frames = UnaryOperator.identity();
    start(3);
    sign(queue);
  }

  @Test
  void aBanThatIsReportedLateIsStillNotRetriedPast() throws Exception {
    makeGroup(2, 3);
    Rogue victim = new Rogue(this, 1);
    Rogue other = new Rogue(this, 2);
    for (Rogue each : List.of(victim, other)) {
      each.answers =
          answer -> {
            victim.claimedBans = List.of(2);
            return SignHeadResponse.newBuilder().setAbort("oops").build();
          };
    }
    fails(
        queue(coordinator().build()),
        "p1 has banned p2 for cheating, so this batch was not tried again");
  }

  @Test
  void aBanEndsParallelRuns() throws Exception {
    makeGroup(2, 3);
    Rogue cheat = new Rogue(this, 1);
    start(2);
    MemberChannels service = as(SERVICE);
    Proposal head = head(System.currentTimeMillis(), 0);
    // The honest party has opened this run once it has sent its first frame, which the cheat
    // answers.
    cheat.frames = frame -> null;
    CompletableFuture<SignHeadResponse> waiting = both(service, request(head, 1, 1, 2));
    cheat.sent.acquire(2);
    cheat.frames = Rogue.spoiling(1);
    assertEquals(1, both(service, request(head, 2, 1, 2)).join().getBanned());
    assertEquals(1, waiting.join().getBanned());
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private static CompletableFuture<SignHeadResponse> both(
      MemberChannels service, SignHeadRequest request) {
    service.call(1, ThresholdRpc.SIGN_HEAD, request, LONG.toNanos());
    return service.call(2, ThresholdRpc.SIGN_HEAD, request, LONG.toNanos());
  }

  @Test
  void aBanThatCannotBeStoredStopsThePartyUntilItsFilesAreMended() throws Exception {
    makeGroup(2, 3);
    new Rogue(this, 1).frames = Rogue.spoiling(1);
    start(2);
    Files.delete(file(2).bans());
    SignQueue queue = queue(coordinator().build());
    fails(queue, "p2 has banned p1");
    stop(1);
    start(3);
    fails(queue, "p2 cannot sign (it could not store its bans)");

    stop(2);
    assertTrue(
        assertThrows(IOException.class, party(2)::start).getMessage().contains("must not forget"));
    party(2).recreate().start().close();
    assertThrows(IOException.class, party(2).recreate()::start);
    start(2);
    assertEquals(List.of("p1"), bannedBy(2));
    sign(queue);
    assertThrows(IllegalArgumentException.class, () -> party(2).ban("p2"));
  }
}
