package org.splicesig.threshold.protocol;

import static java.math.BigInteger.ONE;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.threshold.protocol.Table.RANDOM;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Each layer against its definition. */
class ArithmeticTest {
  static final List<ThresholdCurve> CURVES = List.of(ThresholdCurve.P256, ThresholdCurve.SECP256K1);

  @ParameterizedTest
  @FieldSource("CURVES")
  void limbsAgreeWithBigInteger(ThresholdCurve curve) {
    Zq zq = curve.zq;
    BigInteger q = zq.order;
    Random random = new Random(1);
    List<BigInteger> values = new ArrayList<>();
    for (int bits : new int[] {0, 1, 52, 64, 104, 128, 156, 192, 208, 255}) {
      BigInteger power = ONE.shiftLeft(bits);
      values.addAll(List.of(power, power.subtract(ONE), q.subtract(power)));
      values.addAll(
          List.of(new BigInteger(256, random).mod(q), new BigInteger(256, random).mod(q)));
    }
    for (BigInteger a : values) {
      assertTrue(zq.holds(Scalar.of(a)));
      for (BigInteger b : values) {
        assertEquals(a.add(b).mod(q), zq.add(Scalar.of(a), Scalar.of(b)).big());
        assertEquals(a.subtract(b).mod(q), zq.subtract(Scalar.of(a), Scalar.of(b)).big());
        assertEquals(a.multiply(b).mod(q), zq.multiply(Scalar.of(a), Scalar.of(b)).big());
        BigInteger wide = a.shiftLeft(128).xor(b).xor(ONE.shiftLeft(384).subtract(ONE));
        assertEquals(
            wide.mod(q), zq.reduceWide(BigIntegers.asUnsignedByteArray(48, wide), 0).big());
      }
    }
    assertFalse(zq.holds(Scalar.of(q)));
    assertFalse(zq.holds(Scalar.of(ONE.shiftLeft(256).subtract(ONE))));
  }

  @ParameterizedTest
  @FieldSource("CURVES")
  void theHashesAreAsDefined(ThresholdCurve curve) throws Exception {
    MessageDigest sha = MessageDigest.getInstance("SHA-256");
    ByteBuffer input = ByteBuffer.allocate(29).putInt(11).put("dkls23/v1/t".getBytes(US_ASCII));
    input.putInt(4).putInt(7).putInt(2).put(new byte[] {8, 9});
    byte[] key = sha.digest(Arrays.copyOf(input.array(), 29));
    ByteBuffer stream = ByteBuffer.allocate(96);
    for (int counter = 0; counter < 3; counter++) {
      stream.put(sha.digest(ByteBuffer.allocate(36).put(key).putInt(counter).array()));
    }
    Oracle oracle = new Oracle(curve);
    byte[] argument = {8, 9};
    assertArrayEquals(key, oracle.hash("t", 7, argument));
    assertArrayEquals(Arrays.copyOf(stream.array(), 70), oracle.expand(70, "t", 7, argument));
    assertEquals(
        new BigInteger(1, stream.array(), 48, 48).mod(curve.zq.order),
        oracle.scalars(2, "t", 7, argument)[1].big());
  }

  @ParameterizedTest
  @FieldSource("CURVES")
  void onlyCompressedPointsDecode(ThresholdCurve curve) {
    byte[] outOfRange = new byte[33];
    Arrays.fill(outOfRange, (byte) -1);
    outOfRange[0] = 2;
    assertNull(curve.decode(outOfRange));
    assertNull(curve.decode(new byte[1]));
    assertNull(curve.decode(new byte[33]));
    assertNull(curve.decode(curve.timesG(Scalar.of(5)).getEncoded(false)));
  }

  @ParameterizedTest
  @FieldSource("CURVES")
  void eachOtGivesTheChosenKeyAndTheSharesAddUpToTheProducts(ThresholdCurve curve)
      throws ProtocolAbortException {
    List<KeyShare> shares = Table.shares(new Parameters(curve, 3, 2, Parameters.FAST_XI));
    BaseOt.Chosen chosen = shares.get(0).with(2).asAlice;
    BaseOt.Both both = shares.get(1).with(1).asBob;
    for (int l = 0; l < 128; l++) {
      int c = Bytes.bit(chosen.delta, l);
      assertArrayEquals(both.keys[2 * l + c], chosen.keys[l]);
      assertFalse(Arrays.equals(both.keys[2 * l + 1 - c], chosen.keys[l]));
    }

    Oracle oracle = new Oracle(curve);
    Zq zq = curve.zq;
    byte[] sid = new byte[32];
    OtExtension.Bob bobOts = new OtExtension.Bob(oracle, 512, sid, both, RANDOM);
    OtExtension.Alice aliceOts = new OtExtension.Alice(oracle, 512, sid, chosen, bobOts.message);
    assertTrue(aliceOts.isConsistent());
    Scalar[][] pads = bobOts.pads(sid);
    byte[][] t = new byte[128][];
    Arrays.setAll(t, l -> oracle.expand(80, "ext/prg", both.keys[2 * l], bobOts.context, l));
    for (int j = 0; j < 512; j++) {
      byte[] row = new byte[16];
      for (int l = 0; l < 128; l++) {
        row[l / 8] |= (byte) (Bytes.bit(t[l], j) << (l % 8));
      }
      assertArrayEquals(Bytes.of(oracle.scalars(3, "ext/pad", sid, j, row)), Bytes.of(pads[j]));
    }

    Scalar a1 = zq.draw(RANDOM);
    Scalar a2 = zq.draw(RANDOM);
    Vole.Alice alice = new Vole.Alice(zq, oracle, aliceOts, a1, a2, RANDOM);
    Vole.Bob bob = new Vole.Bob(zq, oracle, 512, bobOts);
    assertTrue(bob.accept(alice.message()));
    assertEquals(
        zq.multiply(a1, bob.chi).big(), zq.add(alice.shares.first(), bob.shares().first()).big());
    assertEquals(
        zq.multiply(a2, bob.chi).big(), zq.add(alice.shares.second(), bob.shares().second()).big());
  }
}
