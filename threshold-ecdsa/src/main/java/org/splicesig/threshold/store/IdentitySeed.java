package org.splicesig.threshold.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.SecureRandom;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.function.Supplier;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.group.SecretFile;
import org.splicesig.internal.keyfile.FileKind;
import org.splicesig.internal.keyfile.FramedFile;
import org.splicesig.keys.KeyFormatException;

/** A member's 32-byte seed, from which come its TLS key and the MACs of its files. Immutable. */
public final class IdentitySeed {
  private static final int BYTES = 32;
  private static final SecretFile FILE =
      new SecretFile(
          ThresholdFiles.KEY, "Use the NAME.key that 'splicesig threshold identity' wrote");

  private final byte[] seed;

  private IdentitySeed(byte[] seed) {
    this.seed = seed;
  }

  public static IdentitySeed generate() {
    byte[] seed = new byte[BYTES];
    new SecureRandom().nextBytes(seed);
    return new IdentitySeed(seed);
  }

  public static IdentitySeed parse(byte[] content, Supplier<char @Nullable []> passphrase)
      throws KeyFormatException {
    byte[] seed = FILE.open(content, passphrase);
    if (seed.length != BYTES) {
      throw FramedFile.damaged(ThresholdFiles.KEY);
    }
    return new IdentitySeed(seed);
  }

  public void write(Path file, char @Nullable [] passphrase) throws IOException {
    FILE.create(file, seed, passphrase);
  }

  /** Returns the P-256 key by which the others know this member. */
  public KeyPair identity() {
    X9ECParameters curve = CustomNamedCurves.getByName("secp256r1");
    // Reducing 512 bits leaves a negligible bias.
    BigInteger wide = new BigInteger(1, hmac("tls", new byte[0]));
    BigInteger d = wide.mod(curve.getN().subtract(BigInteger.ONE)).add(BigInteger.ONE);
    byte[] point = new FixedPointCombMultiplier().multiply(curve.getG(), d).getEncoded(false);
    AlgorithmIdentifier p256 =
        new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, SECObjectIdentifiers.secp256r1);
    try {
      KeyFactory keys = KeyFactory.getInstance("EC");
      return new KeyPair(
          keys.generatePublic(
              new X509EncodedKeySpec(new SubjectPublicKeyInfo(p256, point).getEncoded())),
          keys.generatePrivate(
              new PKCS8EncodedKeySpec(
                  new PrivateKeyInfo(p256, new ECPrivateKey(256, d)).getEncoded())));
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("this Java has no P-256", e);
    }
  }

  /** Returns the 32-byte MAC of a file's content. Each kind of file has its own MAC domain. */
  byte[] code(FileKind kind, byte[] content) {
    return Arrays.copyOf(hmac(kind.word(), content), BYTES);
  }

  private byte[] hmac(String purpose, byte[] content) {
    try {
      Mac mac = Mac.getInstance("HmacSHA512");
      mac.init(new SecretKeySpec(seed, mac.getAlgorithm()));
      mac.update(("splicesig/" + purpose + "/v1\0").getBytes(US_ASCII));
      return mac.doFinal(content);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this Java has no HMAC-SHA-512", e);
    }
  }
}
