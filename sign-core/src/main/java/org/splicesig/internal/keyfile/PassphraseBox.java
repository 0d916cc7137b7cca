package org.splicesig.internal.keyfile;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.function.Supplier;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.asn1.pkcs.PBKDF2Params;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.crypto.Entropy;
import org.splicesig.keys.KeyFormatException;

/**
 * Encrypts with AES-256-GCM under PBKDF2-HMAC-SHA-256. A box is the number of rounds (4 bytes), the
 * salt (16), the nonce (12), and the ciphertext with its tag (16).
 */
public final class PassphraseBox {
  private static final int SALT_AT = Integer.BYTES;
  private static final int NONCE_AT = SALT_AT + 16;
  private static final int TEXT_AT = NONCE_AT + 12;
  private static final int TAG_BYTES = 16;

  private PassphraseBox() {}

  /** Encrypts {@code plain}, bound to {@code label}. The arrays stay the caller's to wipe. */
  public static byte[] lock(byte[] plain, byte[] label, char[] passphrase)
      throws KeyFormatException {
    byte[] box =
        ByteBuffer.allocate(TEXT_AT + plain.length + TAG_BYTES)
            .putInt(KeyWriter.PBKDF2_ROUNDS)
            .put(Entropy.bytes(TEXT_AT - SALT_AT))
            .array();
    try (Kdf kdf = new Kdf(passphrase, new KdfBudget())) {
      cipher(Cipher.ENCRYPT_MODE, kdf, box, label).doFinal(plain, 0, plain.length, box, TEXT_AT);
      return box;
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JDK has AES-GCM", e);
    }
  }

  /** Decrypts what {@code found} describes, asking {@code supplier} once and wiping its answer. */
  public static byte[] unlock(
      String found, byte[] box, byte[] label, Supplier<char @Nullable []> supplier)
      throws KeyFormatException {
    int rounds = box.length < TEXT_AT + TAG_BYTES ? 0 : ByteBuffer.wrap(box).getInt();
    if (rounds <= 0 || rounds > KdfBudget.ROUNDS) {
      throw DamagedFiles.in(found);
    }
    try (Passphrase passphrase = new Passphrase(supplier, new KdfBudget())) {
      return passphrase.open(found, kdf -> decrypt(kdf, box, label));
    } catch (Passphrase.SupplierFailed e) {
      throw e.failure;
    }
  }

  private static byte[] decrypt(Kdf kdf, byte[] box, byte[] label)
      throws KeyFormatException, WrongPassphrase {
    try {
      return cipher(Cipher.DECRYPT_MODE, kdf, box, label)
          .doFinal(box, TEXT_AT, box.length - TEXT_AT);
    } catch (AEADBadTagException e) {
      throw new WrongPassphrase();
    } catch (GeneralSecurityException e) {
      throw new AssertionError("every JDK has AES-GCM", e);
    }
  }

  private static Cipher cipher(int mode, Kdf kdf, byte[] box, byte[] label)
      throws KeyFormatException, GeneralSecurityException {
    byte[] salt = Arrays.copyOfRange(box, SALT_AT, NONCE_AT);
    PBKDF2Params parameters =
        new PBKDF2Params(salt, ByteBuffer.wrap(box).getInt(), KeyWriter.HMAC_SHA_256);
    byte[] key = kdf.pbes2(PKCSObjectIdentifiers.id_PBKDF2, parameters, 32);
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        mode,
        new SecretKeySpec(key, "AES"),
        new GCMParameterSpec(8 * TAG_BYTES, box, NONCE_AT, TEXT_AT - NONCE_AT));
    Arrays.fill(key, (byte) 0);
    cipher.updateAAD(label);
    return cipher;
  }
}
