package org.splicesig.internal.crypto;

import static org.bouncycastle.util.Arrays.concatenate;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.internal.crypto.Verdicts.DATA;
import static org.splicesig.internal.crypto.Verdicts.assertInvalid;
import static org.splicesig.internal.crypto.Verdicts.assertVerdict;

import java.security.ProviderException;
import java.util.Arrays;
import java.util.List;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.DERTaggedObject;
import org.bouncycastle.crypto.params.MLDSAParameters;
import org.bouncycastle.crypto.params.MLDSAPrivateKeyParameters;
import org.bouncycastle.crypto.params.ParametersWithContext;
import org.bouncycastle.crypto.signers.MLDSASigner;
import org.junit.jupiter.api.Test;

class MlDsaKeysTest {
  private static final MlDsaKeys SIZE = MlDsaKeys.ML_DSA_44;
  private static final byte[] SEED = Arrays.copyOf(DATA, 32);
  private static final MLDSAPrivateKeyParameters KEY =
      new MLDSAPrivateKeyParameters(MLDSAParameters.ml_dsa_44, SEED);

  /** A seal ends with up to 80 hint positions and, for each of 4 rows, where its hints end. */
  private static final int HINTS = 2420 - 84;

  @Test
  void everyPrivateFormIsTheSameKeyAndCanBeWrittenAgain() throws Exception {
    PublicHalf expected = SIZE.publicHalf(KEY.getPublicKey());
    DEROctetString seed = new DEROctetString(SEED);
    DEROctetString expanded = new DEROctetString(KEY.getEncoded());
    for (byte[] form :
        List.of(
            Der.encode(new DERTaggedObject(false, 0, seed)),
            Der.encode(expanded),
            Der.sequence(seed, expanded),
            Der.encode(new DEROctetString(concatenate(KEY.getEncoded(), KEY.getPublicKey()))),
            SEED,
            KEY.getEncoded())) {
      PrivateHalf key = KeyInfo.privateHalf(Der.parse(SIZE.fromPkcs8(form).pkcs8()));
      assertTrue(expected.sameAs(key.publicHalf()));
      assertVerdict(true, expected, DATA, key.sign(DATA));
    }
  }

  @Test
  void inconsistentFormsAreRefused() {
    byte[] both =
        Der.sequence(new DEROctetString(new byte[32]), new DEROctetString(KEY.getEncoded()));
    assertInvalid("disagree", () -> SIZE.fromPkcs8(both));
    assertInvalid("not 2560", () -> SIZE.fromPkcs8(Der.encode(new DEROctetString(new byte[99]))));
    assertInvalid("not 1312", () -> SIZE.publicHalf(new byte[1952]));
  }

  @Test
  void damageToT0NeverReleasesABadSeal() throws Exception {
    byte[] expanded = KEY.getEncoded();
    for (int at = expanded.length - 1; at > expanded.length - 416; at -= 26) {
      expanded[at] ^= (byte) 0x80;
    }
    PrivateHalf key = SIZE.fromPkcs8(expanded);
    assertThrows(
        ProviderException.class,
        () -> {
          for (int i = 0; i < 1000; i++) {
            assertVerdict(true, key.publicHalf(), DATA, key.sign(DATA));
          }
        });
  }

  @Test
  void theContextIsEmpty() throws Exception {
    PublicHalf key = SIZE.publicHalf(KEY.getPublicKey());
    assertVerdict(true, key, DATA, seal(new byte[0]));
    assertVerdict(false, key, DATA, seal(new byte[1]));
  }

  @Test
  void hintsHaveOneEncoding() throws Exception {
    PublicHalf key = SIZE.publicHalf(KEY.getPublicKey());
    byte[] seal = seal(new byte[0]);
    assertTrue(seal[HINTS + 80] >= 2 && seal[HINTS + 83] < 80, "room to rearrange");

    byte[] swapped = seal.clone();
    swapped[HINTS] = seal[HINTS + 1];
    swapped[HINTS + 1] = seal[HINTS];
    assertVerdict(false, key, DATA, swapped);

    byte[] repeated = seal.clone();
    System.arraycopy(seal, HINTS, repeated, HINTS + 1, 79);
    for (int row = 0; row < 4; row++) {
      repeated[HINTS + 80 + row]++;
    }
    assertVerdict(false, key, DATA, repeated);

    for (int at = HINTS; at < seal.length; at++) {
      byte[] changed = seal.clone();
      changed[at] ^= (byte) 0x81;
      assertVerdict(false, key, DATA, changed);
    }
  }

  private static byte[] seal(byte[] context) throws Exception {
    MLDSASigner signer = new MLDSASigner();
    signer.init(true, new ParametersWithContext(KEY, context));
    signer.update(DATA, 0, DATA.length);
    return signer.generateSignature();
  }
}
