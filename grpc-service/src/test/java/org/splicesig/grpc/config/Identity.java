package org.splicesig.grpc.config;

import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;

/** A self-signed certificate for localhost, and its key. */
record Identity(X509Certificate certificate, KeyPair pair) {
  static Identity valid() throws Exception {
    return of("EC", -1, 100);
  }

  static Identity of(String algorithm, int fromDay, int toDay) throws Exception {
    KeyPair pair = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
    X500Name name = new X500Name("CN=localhost");
    String signature = algorithm.equals("EC") ? "SHA256withECDSA" : "SHA256withRSA";
    var holder =
        new JcaX509v3CertificateBuilder(
                name, BigInteger.ONE, day(fromDay), day(toDay), name, pair.getPublic())
            .addExtension(
                Extension.subjectAlternativeName,
                false,
                new GeneralNames(new GeneralName(GeneralName.dNSName, "localhost")))
            .build(new JcaContentSignerBuilder(signature).build(pair.getPrivate()));
    return new Identity(new JcaX509CertificateConverter().getCertificate(holder), pair);
  }

  private static Date day(int offset) {
    return Date.from(Instant.now().plus(Duration.ofDays(offset)));
  }

  String certificatePem() throws IOException {
    return pem(certificate);
  }

  String pkcs8() throws IOException {
    return pem(new PemObject("PRIVATE KEY", pair.getPrivate().getEncoded()));
  }

  /** Returns PKCS#1 or SEC1. */
  String traditional() throws IOException {
    return pem(pair.getPrivate());
  }

  private static String pem(Object object) throws IOException {
    StringWriter text = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
      writer.writeObject(object);
    }
    return text.toString();
  }
}
