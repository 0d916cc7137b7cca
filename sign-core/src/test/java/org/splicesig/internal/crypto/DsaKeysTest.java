package org.splicesig.internal.crypto;

import static java.math.BigInteger.ONE;
import static java.math.BigInteger.TWO;
import static java.math.BigInteger.ZERO;
import static org.splicesig.internal.crypto.Verdicts.assertInvalid;

import java.math.BigInteger;
import java.security.KeyPairGenerator;
import java.security.interfaces.DSAParams;
import java.security.interfaces.DSAPublicKey;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DsaKeysTest {
  private BigInteger p;
  private BigInteger q;
  private BigInteger g;

  @BeforeEach
  void takeTheJdksGroup() throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("DSA");
    generator.initialize(2048);
    DSAParams group = ((DSAPublicKey) generator.generateKeyPair().getPublic()).getParams();
    p = group.getP();
    q = group.getQ();
    g = group.getG();
  }

  @Test
  void unsoundGroupsAreRefused() {
    for (BigInteger generator : List.of(ZERO, ONE, TWO, p.subtract(ONE), p.add(ONE), g.add(p))) {
      assertInvalid("not a group", () -> DsaKeys.in(p, q, generator));
    }
    assertInvalid("not a group", () -> DsaKeys.in(p, q.shiftLeft(32), g));
    assertInvalid("not a group", () -> DsaKeys.in(p.add(TWO), q, g));
    assertInvalid("160-bit q", () -> DsaKeys.in(p, q.shiftRight(64), g));
    assertInvalid("DSA-1024", () -> DsaKeys.in(p.shiftRight(1024), q, g));
    assertInvalid("without its parameters", () -> DsaKeys.in(null));
  }

  @Test
  void keysOutsideTheGroupAreRefused() throws Exception {
    DsaKeys group = DsaKeys.in(p, q, g);
    for (BigInteger y : List.of(ZERO, ONE, TWO, p.subtract(g), g.add(p), g.subtract(p))) {
      assertInvalid("not in its group", () -> group.publicHalf(y));
    }
    assertInvalid("out of range", () -> group.privateHalf(ZERO));
    assertInvalid("out of range", () -> group.privateHalf(q));
  }
}
