package org.splicesig.threshold.protocol;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.threshold.protocol.Table.cheat;
import static org.splicesig.threshold.protocol.Table.flip;
import static org.splicesig.threshold.protocol.Table.put;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.bouncycastle.math.ec.ECPoint;
import org.junit.jupiter.api.Test;

/** Party 2 cheats party 1. */
class KeyGenerationTest {
  private static final ThresholdCurve CURVE = ThresholdCurve.SECP256K1;
  private static final Parameters TWO = new Parameters(CURVE, 2, 2, Parameters.FAST_XI);
  private static final Parameters THREE = new Parameters(CURVE, 3, 2, Parameters.CONSERVATIVE_XI);

  // Round 1 is C_i, C_ij, Y and T. Round 2 is the echo, the share, its seed, two salts and F.
  private static final int Y = 64;
  private static final int T = 97;
  private static final int SHARE = 32;
  private static final int SEED = 64;
  private static final int F = 160;

  private Table<KeyShare> table = withoutParty2(TWO);
  private final Oracle oracle = new Oracle(CURVE);

  private static Table<KeyShare> withoutParty2(Parameters group) {
    return Table.keyGeneration(group).replaying(2, Table.ceremony(group));
  }

  private byte[] kg() {
    return table.runs.get(1).id;
  }

  private void ends(Check check, int blamed, int lastRound, UnaryOperator<Frame> network) {
    table.play(network);
    ProtocolAbortException abort = table.aborts.get(1);
    assertEquals(List.of(check, blamed), List.of(abort.check(), abort.peer()));
    assertFalse(abort.isBan());
    assertEquals(lastRound, table.lastRoundSentBy(1));
    assertTrue(table.runs.get(1).result().isEmpty());
  }

  @Test
  void sharesOpenAsTheyWereStored() {
    for (KeyShare share : Table.ceremony(THREE).results()) {
      byte[] stored = share.encode();
      assertArrayEquals(stored, KeyShare.decode(stored).encode());
      for (int length : new int[] {0, 3, 19, stored.length - 1, stored.length + 1}) {
        assertThrows(
            IllegalArgumentException.class, () -> KeyShare.decode(Arrays.copyOf(stored, length)));
      }
    }
  }

  @Test
  void anInvalidY() {
    ends(Check.BASE_OT, 2, 1, cheat(1, put(Y, new byte[33])));
  }

  @Test
  void anInvalidLastPointOfT() {
    ends(Check.BASE_OT, 2, 1, cheat(1, put(-33, new byte[] {4})));
  }

  @Test
  void aPairOfTThatAddsUpToInfinity() {
    byte[] other = ThresholdCurve.encode(CURVE.timesG(Scalar.of(9)));
    ECPoint cancels = oracle.point(oracle.hash("ot/ctx", kg(), 2, 1), 0, 0, other).negate();
    ends(Check.BASE_OT, 2, 1, cheat(1, put(T, List.of(cancels, other))));
  }

  @Test
  void check1TwoCommitments() {
    ends(Check.ECHO, ProtocolAbortException.NOBODY, 2, cheat(1, flip(0)));
  }

  @Test
  void check1TwoCommitmentsThatBothOpenEndTheRunForEveryHonestParty() {
    table = withoutParty2(THREE);
    ends(Check.ECHO, ProtocolAbortException.NOBODY, 2, dealing(points(3, 4), Scalar.of(7)));
    ProtocolAbortException third = table.aborts.get(3);
    assertEquals(
        List.of(Check.ECHO, ProtocolAbortException.NOBODY), List.of(third.check(), third.peer()));
    assertFalse(third.isBan());
    assertEquals(2, table.lastRoundSentBy(3));
  }

  @Test
  void nothingIsOpenedUntilEveryCommitmentIsIn() {
    table = withoutParty2(THREE).replaying(3, Table.ceremony(THREE));
    table.play(f -> f.round() == 1 && f.from() == 3 ? null : f);
    assertEquals(1, table.lastRoundSentBy(1));
    assertEquals(Map.of(), table.aborts);
  }

  @Test
  void aShareOutOfRange() {
    ends(Check.MALFORMED, 2, 2, cheat(2, put(SHARE, Scalar.of(CURVE.zq.order))));
  }

  @Test
  void check2APolynomialOfLowerDegree() {
    ends(Check.DEGREE, 2, 2, dealing(points(3), Scalar.of(3)));
  }

  @Test
  void check2AnInvalidPoint() {
    ends(Check.DEGREE, 2, 2, cheat(2, put(-33, new byte[33])));
  }

  @Test
  void check2APolynomialOfHigherDegree() {
    ECPoint[] points = points(3, 4, 5);
    ends(Check.DEGREE, 2, 2, dealing(points, Scalar.of(12)));
  }

  @Test
  void check3AnotherPolynomial() {
    ends(Check.OPENING, 2, 2, cheat(2, flip(F)));
  }

  @Test
  void check3AnotherShare() {
    ends(Check.OPENING, 2, 2, cheat(2, flip(SHARE + 31)));
  }

  @Test
  void check3AnotherSeed() {
    ends(Check.OPENING, 2, 2, cheat(2, flip(SEED)));
  }

  @Test
  void check4AShareOffItsPolynomial() {
    ECPoint[] points = points(3, 4);
    ends(Check.SHARE, 2, 2, dealing(points, Scalar.of(8)));
  }

  @Test
  void aConstantTermThatCancels() {
    // No real party could see the other's polynomial in time.
    UnaryOperator<Frame> network =
        frame -> {
          ECPoint theirs = this.<ECPoint[]>peek("polynomials").get(1)[0];
          ECPoint[] points = {theirs.negate(), theirs.add(CURVE.timesG(Scalar.of(7)))};
          return dealing(points, Scalar.of(7)).apply(frame);
        };
    ends(Check.KEY_AT_INFINITY, ProtocolAbortException.NOBODY, 2, network);
  }

  @SuppressWarnings("unchecked")
  private <V> Map<Integer, V> peek(String name) {
    try {
      Field field = KeyGeneration.class.getDeclaredField(name);
      field.setAccessible(true);
      return (Map<Integer, V>) field.get(table.runs.get(1));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Test
  void aConfirmationOfOtherLinks() {
    ends(Check.CONFIRMATION, 2, 3, cheat(1, flip(Y)));
  }

  @Test
  void aFailureWipesTheLinks() {
    List<KeyShare.Pair> held = new ArrayList<>();
    UnaryOperator<byte[]> spoil =
        body -> {
          held.add(this.<KeyShare.Pair>peek("pairs").get(2));
          return flip(0).apply(body);
        };
    ends(Check.CONFIRMATION, 2, 3, cheat(3, spoil));
    KeyShare.Pair pair = held.get(0);
    byte[] secrets = Bytes.join(pair.seed, pair.asAlice.delta, pair.asAlice.keys, pair.asBob.keys);
    assertArrayEquals(new byte[secrets.length], secrets);
  }

  private static ECPoint[] points(int... coefficients) {
    return Arrays.stream(coefficients)
        .mapToObj(a -> CURVE.timesG(Scalar.of(a)))
        .toArray(ECPoint[]::new);
  }

  /** Party 2 commits to these and opens them, with every hash made honestly. */
  private UnaryOperator<Frame> dealing(ECPoint[] points, Scalar share) {
    byte[] salt = new byte[32];
    byte[] toPoints = oracle.hash("kg/poly", kg(), 2, points, salt);
    byte[] toShare = oracle.hash("kg/share", kg(), 2, 1, share, salt, salt);
    UnaryOperator<Frame> commit = cheat(1, put(0, List.of(toPoints, toShare)));
    UnaryOperator<Frame> open =
        cheat(
            2,
            body -> {
              byte[] echo = table.frame(2, 1, 2).body().substring(0, 32).toByteArray();
              return Bytes.join(echo, share, salt, salt, salt, points);
            });
    return frame -> open.apply(commit.apply(frame));
  }
}
