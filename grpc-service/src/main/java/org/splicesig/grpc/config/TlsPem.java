package org.splicesig.grpc.config;

import static java.util.stream.Collectors.joining;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.List;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemReader;

/** Reads TLS certificates and keys. One file may hold both. */
final class TlsPem {
  private TlsPem() {}

  static List<X509Certificate> certificates(Path file, TrackedFiles sources)
      throws ConfigException {
    List<X509Certificate> certificates = new ArrayList<>();
    for (PemObject block : blocks(file, "CERTIFICATE", sources)) {
      try {
        certificates.add(
            (X509Certificate)
                CertificateFactory.getInstance("X.509")
                    .generateCertificate(new ByteArrayInputStream(block.getContent())));
      } catch (CertificateException e) {
        throw new ConfigException(file + " holds a damaged certificate");
      }
    }
    return certificates;
  }

  /** Reads PKCS#8, PKCS#1 or SEC1, and proves by a signature that it is the certificate's key. */
  static PrivateKey privateKey(Path file, X509Certificate certificate, TrackedFiles sources)
      throws ConfigException {
    PemObject block = blocks(file, "PRIVATE KEY", sources).get(0);
    if (block.getType().startsWith("ENCRYPTED") || !block.getHeaders().isEmpty()) {
      throw new ConfigException(
          file + " is encrypted\nDecrypt it with: openssl pkey -in FILE -out NEW_FILE");
    }
    PublicKey publicKey = certificate.getPublicKey();
    String algorithm =
        switch (publicKey.getAlgorithm()) {
          case "RSA" -> "SHA256withRSA";
          case "EC" -> "SHA256withECDSA";
          case "EdDSA", "Ed25519", "Ed448" -> "EdDSA";
          default ->
              throw new ConfigException(
                  "the certificate's key is "
                      + publicKey.getAlgorithm()
                      + ", not RSA, EC or EdDSA");
        };
    ConfigException mismatch =
        new ConfigException(
            file
                + " does not match the certificate of "
                + certificate.getSubjectX500Principal()
                + "\nGive that certificate's key, and put the server's own certificate first.");
    try {
      PrivateKey key =
          KeyFactory.getInstance(publicKey.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(pkcs8(block, publicKey)));
      Signature trial = Signature.getInstance(algorithm);
      trial.initSign(key);
      trial.update(new byte[1]);
      byte[] signature = trial.sign();
      trial.initVerify(publicKey);
      trial.update(new byte[1]);
      if (trial.verify(signature)) {
        return key;
      }
    } catch (GeneralSecurityException | IOException | RuntimeException e) {
      mismatch.initCause(e);
    }
    throw mismatch;
  }

  /** Converts PKCS#1 or SEC1 to PKCS#8 by adding the certificate's algorithm identifier. */
  private static byte[] pkcs8(PemObject block, PublicKey publicKey) throws IOException {
    if (block.getType().equals("PRIVATE KEY")) {
      return block.getContent();
    }
    return new PrivateKeyInfo(
            SubjectPublicKeyInfo.getInstance(publicKey.getEncoded()).getAlgorithm(),
            ASN1Primitive.fromByteArray(block.getContent()))
        .getEncoded();
  }

  private static List<PemObject> blocks(Path file, String type, TrackedFiles sources)
      throws ConfigException {
    String text = sources.text(file).lines().map(String::strip).collect(joining("\n"));
    List<PemObject> blocks = new ArrayList<>();
    boolean revocations = false;
    try (PemReader reader = new PemReader(new StringReader(text))) {
      for (PemObject block; (block = reader.readPemObject()) != null; ) {
        if (block.getType().endsWith(type)) {
          blocks.add(block);
        }
        revocations |= block.getType().endsWith("CRL");
      }
    } catch (IOException | IllegalStateException e) {
      throw new ConfigException(file + " holds damaged or incomplete PEM");
    }
    if (revocations) {
      throw new ConfigException(
          file
              + " holds a revocation list, which the service would not obey\nTake it out. To shut out a certificate, remove its name from 'clients'.");
    }
    if (blocks.isEmpty()) {
      throw new ConfigException(file + " holds no PEM block '-----BEGIN " + type + "-----'");
    }
    return blocks;
  }
}
