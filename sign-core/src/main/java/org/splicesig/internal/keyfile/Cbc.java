package org.splicesig.internal.keyfile;

import java.util.Arrays;
import org.bouncycastle.crypto.BlockCipher;
import org.bouncycastle.crypto.BufferedBlockCipher;
import org.bouncycastle.crypto.InvalidCipherTextException;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.engines.CamelliaEngine;
import org.bouncycastle.crypto.engines.DESEngine;
import org.bouncycastle.crypto.engines.DESedeEngine;
import org.bouncycastle.crypto.engines.RC2Engine;
import org.bouncycastle.crypto.modes.CBCBlockCipher;
import org.bouncycastle.crypto.paddings.PaddedBufferedBlockCipher;
import org.bouncycastle.crypto.params.KeyParameter;
import org.bouncycastle.crypto.params.ParametersWithIV;
import org.jspecify.annotations.Nullable;

/** The padded CBC ciphers that key files are encrypted with. Only AES-256 is ever written. */
enum Cbc {
  AES_128(16, "2.16.840.1.101.3.4.1.2"),
  AES_192(24, "2.16.840.1.101.3.4.1.22"),
  AES_256(32, "2.16.840.1.101.3.4.1.42"),
  CAMELLIA_128(16, "1.2.392.200011.61.1.1.1.2"),
  CAMELLIA_192(24, "1.2.392.200011.61.1.1.1.3"),
  CAMELLIA_256(32, "1.2.392.200011.61.1.1.1.4"),
  DES(8, "1.3.14.3.2.7"),
  DES_EDE(16, null),
  DES_EDE3(24, "1.2.840.113549.3.7"),
  RC2_40(5, null),
  RC2_64(8, null),
  RC2_128(16, null);

  final int keyBytes;
  private final @Nullable String pbes2Oid;

  Cbc(int keyBytes, @Nullable String pbes2Oid) {
    this.keyBytes = keyBytes;
    this.pbes2Oid = pbes2Oid;
  }

  static @Nullable Cbc byOid(String oid) {
    return Arrays.stream(values()).filter(c -> oid.equals(c.pbes2Oid)).findAny().orElse(null);
  }

  /** Finds a cipher by OpenSSL's name for it, such as {@code DES-EDE3-CBC}. */
  static @Nullable Cbc byName(String name) {
    return Arrays.stream(values())
        .filter(c -> name.equalsIgnoreCase(c.name().replace('_', '-') + "-CBC"))
        .findAny()
        .orElse(null);
  }

  byte[] encrypt(byte[] key, byte[] iv, byte[] plain) {
    try {
      return run(true, key, iv, plain);
    } catch (InvalidCipherTextException e) {
      throw new AssertionError("only decryption checks padding", e);
    }
  }

  /** Wipes {@code key} afterwards. */
  byte[] decrypt(byte[] key, byte[] iv, byte[] encrypted) throws WrongPassphrase {
    try {
      return run(false, key, iv, encrypted);
    } catch (InvalidCipherTextException e) {
      throw new WrongPassphrase();
    } finally {
      Arrays.fill(key, (byte) 0);
    }
  }

  private byte[] run(boolean encrypting, byte[] key, byte[] iv, byte[] input)
      throws InvalidCipherTextException {
    BufferedBlockCipher cipher =
        new PaddedBufferedBlockCipher(CBCBlockCipher.newInstance(engine()));
    cipher.init(encrypting, new ParametersWithIV(new KeyParameter(key), iv));
    byte[] output = new byte[cipher.getOutputSize(input.length)];
    int size = cipher.processBytes(input, 0, input.length, output, 0);
    size += cipher.doFinal(output, size);
    return Arrays.copyOf(output, size);
  }

  private BlockCipher engine() {
    return switch (this) {
      case AES_128, AES_192, AES_256 -> AESEngine.newInstance();
      case CAMELLIA_128, CAMELLIA_192, CAMELLIA_256 -> new CamelliaEngine();
      case DES -> new DESEngine();
      case DES_EDE, DES_EDE3 -> new DESedeEngine();
      case RC2_40, RC2_64, RC2_128 -> new RC2Engine();
    };
  }
}
