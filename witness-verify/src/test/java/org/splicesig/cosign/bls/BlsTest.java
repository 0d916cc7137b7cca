package org.splicesig.cosign.bls;

import static org.bouncycastle.crypto.bls.BLS12_381G1.ORDER;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Proxy;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.bouncycastle.crypto.bls.BLS12_381G1;
import org.bouncycastle.crypto.bls.BLS12_381G2Point;
import org.bouncycastle.crypto.bls.BLS12_381ProofOfPossession;
import org.bouncycastle.crypto.bls.BLS12_381Serialization;
import org.bouncycastle.util.BigIntegers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import supranational.blst.P1_Affine;
import supranational.blst.P2_Affine;

class BlsTest {
  private static final Backend BLST = new BlstBackend();
  private static final Backend BOUNCY_CASTLE = new BouncyCastleBackend();
  private static final byte[] DATA = {1, 2, 3};
  private static final BigInteger SECRET = new BigInteger(250, new Random(1));

  static List<Backend> backends() {
    return List.of(BLST, BOUNCY_CASTLE);
  }

  private static BlsSecretKey secret(Backend backend, BigInteger value) {
    return BlsSecretKey.parse(backend, BigIntegers.asUnsignedByteArray(32, value));
  }

  private static BitSet bits(long mask) {
    return BitSet.valueOf(new long[] {mask});
  }

  private static byte[] infinity(int length) {
    byte[] bytes = new byte[length];
    bytes[0] = (byte) 0xc0;
    return bytes;
  }

  @ParameterizedTest
  @MethodSource("backends")
  void signaturesAndProofsAreTheStandardOnesAndDoNotPassForEachOther(Backend backend) {
    BlsSecretKey secret = secret(backend, SECRET);
    BlsPublicKey key = secret.publicKey();
    assertArrayEquals(
        BLS12_381Serialization.compressG2(BLS12_381ProofOfPossession.sign(SECRET, new byte[0])),
        secret.sign(new byte[0]).bytes());
    assertArrayEquals(
        BLS12_381Serialization.compressG2(BLS12_381ProofOfPossession.popProve(SECRET)),
        secret.provePossession().bytes());
    assertTrue(key.verify(DATA, secret.sign(DATA)));
    assertFalse(key.verify(new byte[0], secret.sign(DATA)));
    assertTrue(key.verifyPossession(secret.provePossession()));
    assertFalse(key.verifyPossession(secret.sign(key.bytes())));
    assertFalse(key.verify(key.bytes(), secret.provePossession()));
  }

  @ParameterizedTest
  @MethodSource("backends")
  void secretsOutOfRangeAreRefused(Backend backend) {
    for (BigInteger value : List.of(BigInteger.ZERO, ORDER, BigInteger.ONE.shiftLeft(255))) {
      assertThrows(IllegalArgumentException.class, () -> secret(backend, value));
    }
    assertThrows(IllegalArgumentException.class, () -> BlsSecretKey.parse(backend, DATA));
    assertArrayEquals(
        backend.generator().negate().compress(),
        secret(backend, ORDER.subtract(BigInteger.ONE)).publicKey().bytes());
  }

  @ParameterizedTest
  @MethodSource("backends")
  void onlyTheCanonicalCompressedFormParses(Backend backend) {
    byte[] key = secret(backend, SECRET).publicKey().bytes();
    byte[] signature = secret(backend, SECRET).sign(DATA).bytes();
    List<byte[]> keys = misspellings(key, new P1_Affine(key).serialize());
    keys.add(infinity(48));
    for (byte[] bad : keys) {
      assertThrows(IllegalArgumentException.class, () -> BlsPublicKey.parse(backend, bad));
    }
    for (byte[] bad : misspellings(signature, new P2_Affine(signature).serialize())) {
      assertNull(BlsSignature.parse(backend, bad));
    }
  }

  private static List<byte[]> misspellings(byte[] good, byte[] uncompressed) {
    int length = good.length;
    List<byte[]> bad = new ArrayList<>(List.of(new byte[0], new byte[length], uncompressed));
    bad.add(Arrays.copyOf(good, length - 1));
    bad.add(Arrays.copyOf(good, length + 1));
    bad.add(Arrays.copyOf(uncompressed, length));
    for (int flags : new int[] {0x00, 0x20, 0x40, 0x60, 0xc0, 0xe0}) {
      byte[] flagged = good.clone();
      flagged[0] = (byte) ((good[0] & 0x1f) | flags);
      bad.add(flagged);
    }
    byte[] negativeInfinity = infinity(length);
    negativeInfinity[0] |= 0x20;
    bad.add(negativeInfinity);
    // The same coordinate plus the modulus, which a signature's second half has room for.
    BigInteger last = new BigInteger(1, good, length - 48, 48);
    byte[] unreduced = good.clone();
    BigIntegers.asUnsignedByteArray(last.add(BLS12_381G1.Q), unreduced, length - 48, 48);
    bad.add(unreduced);
    return bad;
  }

  @Test
  void backendsAgreeOnArbitraryBytes() {
    Random random = new Random(2);
    int onCurve = 0;
    for (int i = 0; i < 120; i++) {
      byte[] bytes = new byte[96];
      if (i < 20) {
        bytes[47] = bytes[95] = (byte) (i / 2);
      } else {
        random.nextBytes(bytes);
      }
      bytes[0] = (byte) ((bytes[0] & 0x1f) | (i % 2 == 0 ? 0x80 : 0xa0));
      bytes[48] &= 0x1f;
      BlsSignature signature = BlsSignature.parse(BLST, bytes);
      BlsSignature same = BlsSignature.parse(BOUNCY_CASTLE, bytes);
      assertEquals(signature == null, same == null, HexFormat.of().formatHex(bytes));
      if (signature != null) {
        onCurve++;
        assertFalse(signature.point.inSubgroup() || same.point.inSubgroup());
        assertArrayEquals(signature.add(signature).bytes(), same.add(same).bytes());
      }
      // About half are on the curve, and none is in the subgroup.
      byte[] key = Arrays.copyOf(bytes, 48);
      for (Backend backend : backends()) {
        assertThrows(IllegalArgumentException.class, () -> BlsPublicKey.parse(backend, key));
      }
    }
    assertTrue(onCurve > 20);
  }

  @ParameterizedTest
  @MethodSource("backends")
  void aSignatureMovedOutOfTheSubgroupIsRejected(Backend backend) {
    byte[] small = new byte[96];
    small[0] = (byte) 0x80;
    while (BlsSignature.parse(backend, small) == null) {
      small[95]++;
    }
    BLS12_381G2Point torsion = BLS12_381Serialization.decompressG2(small).multiply(ORDER);
    BlsSignature shift = BlsSignature.parse(backend, BLS12_381Serialization.compressG2(torsion));
    assertNotNull(shift);
    BlsSecretKey secret = secret(backend, SECRET);
    assertFalse(secret.publicKey().verify(DATA, secret.sign(DATA).add(shift)));

    // Pairings of such points mean nothing, so the verdict may not rest on one failing.
    Backend credulous =
        (Backend)
            Proxy.newProxyInstance(
                Backend.class.getClassLoader(),
                new Class<?>[] {Backend.class},
                (proxy, method, args) ->
                    method.getName().equals("pairsToOne") ? true : method.invoke(backend, args));
    Backend.G1 key = secret.publicKey().point;
    Backend.G2 good = secret.sign(DATA).point;
    Backend.G2 nothing = BlsSignature.parse(backend, infinity(96)).point;
    assertTrue(Ciphersuite.verify(credulous, key, DATA, "D", good));
    assertFalse(Ciphersuite.verify(credulous, key, DATA, "D", good.plus(shift.point)));
    assertFalse(Ciphersuite.verify(credulous, key, DATA, "D", nothing));
    assertFalse(Ciphersuite.verify(credulous, backend.sum(List.of()), DATA, "D", good));
  }

  @ParameterizedTest
  @MethodSource("backends")
  void keysThatSumToInfinityVerifyNothing(Backend backend) {
    BlsSecretKey plus = secret(backend, SECRET);
    BlsSecretKey minus = secret(backend, ORDER.subtract(SECRET));
    BlsSignature nothing = plus.sign(DATA).add(minus.sign(DATA));
    assertArrayEquals(infinity(96), nothing.bytes());
    KeySet keys = new KeySet(List.of(plus.publicKey(), minus.publicKey()));
    assertFalse(keys.verify(bits(0b11), DATA, nothing));
    assertFalse(keys.verify(bits(0b11), DATA, plus.sign(DATA)));
    assertFalse(keys.verify(bits(0), DATA, nothing));
    assertFalse(keys.verify(bits(0b01), DATA, nothing));
    assertTrue(keys.verify(bits(0b01), DATA, nothing.add(plus.sign(DATA))));
  }

  /** The keys 1, 2, 3 and -6 make sums that double a point and pass through infinity. */
  @ParameterizedTest
  @MethodSource("backends")
  void everySubsetVerifiesOnSharedKeysAcrossThreads(Backend backend) {
    List<BlsSecretKey> secrets =
        IntStream.of(1, 2, 3, -6)
            .mapToObj(i -> secret(backend, BigInteger.valueOf(i).mod(ORDER)))
            .toList();
    List<BlsSignature> parts = secrets.stream().map(secret -> secret.sign(DATA)).toList();
    KeySet keys = new KeySet(secrets.stream().map(BlsSecretKey::publicKey).toList());
    IntStream.range(1, 15)
        .parallel()
        .forEach(
            mask -> {
              BlsSignature sum =
                  bits(mask).stream().mapToObj(parts::get).reduce(BlsSignature::add).orElseThrow();
              assertTrue(keys.verify(bits(mask), DATA, sum));
              assertFalse(keys.verify(bits(mask ^ 1), DATA, sum));
              assertFalse(keys.verify(bits(mask | 16), DATA, sum));
            });
  }

  @Test
  void bothEndsFindOneSharedSecret() {
    BlsSecretKey mine = secret(BLST, SECRET);
    BlsSecretKey theirs = secret(BOUNCY_CASTLE, SECRET.shiftRight(1));
    byte[] shared = mine.sharedSecret(BlsPublicKey.parse(BLST, theirs.publicKey().bytes()));
    assertArrayEquals(
        shared, theirs.sharedSecret(BlsPublicKey.parse(BOUNCY_CASTLE, mine.publicKey().bytes())));
    assertFalse(Arrays.equals(shared, mine.sharedSecret(mine.publicKey())));
  }

  @Test
  void bouncyCastleStandsInWhenTheLibraryDoesNotLoad() {
    Backend chosen =
        Backends.orFallback(
            () -> {
              throw new UnsatisfiedLinkError();
            });
    assertEquals("BouncyCastle", chosen.name());
  }
}
