package org.splicesig.internal.crypto;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.splicesig.internal.crypto.Verdicts.DATA;
import static org.splicesig.internal.crypto.Verdicts.assertVerdict;

import java.security.ProviderException;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.splicesig.keys.KeyFormatException;

class ProvidersAgreeTest {
  static Stream<PrivateHalf> keys() throws KeyFormatException {
    return Stream.of(
        Ed25519Keys.generate(),
        EcdsaKeys.generate(SealCurve.P256),
        EcdsaKeys.generate(SealCurve.P384),
        EcdsaKeys.generate(SealCurve.SECP256K1),
        RsaKeys.generate(2048),
        DsaKeys.generate(),
        MlDsaKeys.ML_DSA_44.generate(),
        MlDsaKeys.ML_DSA_65.generate(),
        MlDsaKeys.ML_DSA_87.generate());
  }

  @ParameterizedTest
  @MethodSource("keys")
  void onGoodSealsAndOnSpoiledOnes(PrivateHalf key) {
    PublicHalf publicHalf = key.publicHalf();
    byte[] seal = key.sign(DATA);
    assertVerdict(true, publicHalf, DATA, key.signPortably(DATA));
    assertVerdict(false, publicHalf, Arrays.copyOf(DATA, DATA.length + 1), seal);

    Random random = new Random(4);
    for (int i = 0; i < 128; i++) {
      // The first 40 cover each bit of a DER header.
      int bit = i < 40 ? i : random.nextInt(8 * seal.length);
      byte[] flipped = seal.clone();
      flipped[bit / 8] ^= (byte) (1 << (bit % 8));
      assertVerdict(false, publicHalf, DATA, flipped);
    }
    for (int length = 0; length < seal.length; length++) {
      assertVerdict(false, publicHalf, DATA, Arrays.copyOf(seal, length));
    }
    assertVerdict(false, publicHalf, DATA, Arrays.copyOf(seal, seal.length + 1));
    for (int fill : new int[] {0, 0x30, 0x7f, 0xff}) {
      byte[] flat = new byte[seal.length];
      Arrays.fill(flat, (byte) fill);
      assertVerdict(false, publicHalf, DATA, flat);
    }
    // Rejections leave nothing behind in the reused native objects.
    assertVerdict(true, publicHalf, DATA, seal);

    for (int length : new int[] {0, NativeKey.MAX_DATA_BYTES, NativeKey.MAX_DATA_BYTES + 1}) {
      assertVerdict(true, publicHalf, new byte[length], key.sign(new byte[length]));
    }
  }

  @Test
  void aMalfunctionIsAnExceptionAndNoVerdict() {
    NativeKey broken = NativeKey.of(NativeScheme.ED25519, new byte[] {1, 2, 3});
    assumeTrue(broken != null, "ACCP does not load here");
    assertThrows(ProviderException.class, () -> broken.verify(DATA, new byte[64]));
  }
}
