package org.splicesig.grpc.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.ChannelCredentials;
import io.grpc.TlsChannelCredentials;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A throw-away certificate authority. */
public final class Authority {
  public record Identity(X509Certificate certificate, PrivateKey key) {
    public String certificatePem() throws Exception {
      return pem("CERTIFICATE", certificate.getEncoded());
    }

    public String keyPem() {
      return pem("PRIVATE KEY", key.getEncoded());
    }

    private static String pem(String type, byte[] der) {
      return "-----BEGIN %s-----\n%s\n-----END %1$s-----\n"
          .formatted(type, Base64.getMimeEncoder().encodeToString(der));
    }
  }

  private final X500Name name = new X500Name("CN=authority " + new SecureRandom().nextInt());
  public final Identity root;

  public Authority() throws Exception {
    root = issue(null, name, null, Duration.ofDays(1));
  }

  public Identity server() throws Exception {
    return issue(
        root,
        new X500Name("CN=server"),
        new GeneralName(GeneralName.iPAddress, "127.0.0.1"),
        Duration.ofDays(1));
  }

  /** A negative lifetime gives a certificate that has expired. */
  public Identity client(String commonName, String dnsName, Duration lifetime) throws Exception {
    return issue(
        root,
        new X500Name("CN=" + commonName),
        dnsName == null ? null : new GeneralName(GeneralName.dNSName, dnsName),
        lifetime);
  }

  public ChannelCredentials credentials(Identity client) throws Exception {
    TlsChannelCredentials.Builder tls =
        TlsChannelCredentials.newBuilder().trustManager(stream(root.certificatePem()));
    return (client == null
            ? tls
            : tls.keyManager(stream(client.certificatePem()), stream(client.keyPem())))
        .build();
  }

  private static InputStream stream(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private Identity issue(
      Identity issuer, X500Name subject, GeneralName alternative, Duration lifetime)
      throws Exception {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    KeyPair pair = generator.generateKeyPair();
    Instant now = Instant.now();
    var builder =
        new JcaX509v3CertificateBuilder(
            name,
            new BigInteger(64, new SecureRandom()),
            Date.from(now.minus(Duration.ofDays(2))),
            Date.from(now.plus(lifetime)),
            subject,
            pair.getPublic());
    builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(issuer == null));
    if (alternative != null) {
      builder.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(alternative));
    }
    var signer =
        new JcaContentSignerBuilder("SHA256withECDSA")
            .build(issuer == null ? pair.getPrivate() : issuer.key);
    return new Identity(
        new JcaX509CertificateConverter().getCertificate(builder.build(signer)), pair.getPrivate());
  }
}
