package org.splicesig.cosign.round;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HandelOverlayTest {
  @Test
  void atEverySizeEachPairMeetsOnceAndRanksAsItContacts() {
    for (int size = 1; size <= 70; size++) {
      HandelOverlay overlay = new HandelOverlay(size, new byte[] {(byte) size});
      for (int self = 0; self < size; self++) {
        assertEquals(self, overlay.position(overlay.member(self)));
        BitSet met = new BitSet();
        met.set(self);
        List<HandelOverlay.Level> levels = overlay.levels(self);
        assertTrue(1 << levels.size() < 2 * size);
        for (HandelOverlay.Level level : levels) {
          assertEquals(met.cardinality(), level.ownTo() - level.ownFrom());
          for (int turn = 0; turn < level.width(); turn++) {
            int peer = overlay.contact(level, self, turn);
            if (peer >= 0) {
              assertFalse(met.get(peer));
              met.set(peer);
              HandelOverlay.Level mirror =
                  new HandelOverlay.Level(level.from(), level.to(), level.ownFrom(), level.ownTo());
              assertTrue(overlay.levels(peer).contains(mirror));
              assertEquals(turn, overlay.rank(mirror, peer, self));
            }
          }
        }
        assertEquals(size, met.cardinality());
      }
    }
  }

  @Test
  void theSeedDecidesTheShuffleAndNoMemberFavoursAPlace() {
    assertEquals(seats(100, 1), seats(100, 1));
    assertNotEquals(seats(100, 1), seats(100, 2));
    int[] counts = new int[25];
    for (int seed = 0; seed < 5000; seed++) {
      List<Integer> seats = seats(5, seed);
      IntStream.range(0, 5).forEach(at -> counts[5 * at + seats.get(at) - 1]++);
    }
    IntStream.of(counts).forEach(count -> assertEquals(1000, count, 120));
  }

  private static List<Integer> seats(int size, int seed) {
    HandelOverlay overlay = new HandelOverlay(size, new byte[] {(byte) seed, (byte) (seed >> 8)});
    return IntStream.range(0, size).mapToObj(overlay::member).toList();
  }
}
