package org.splicesig.grpc.client;

import io.grpc.ChannelCredentials;
import io.grpc.TlsChannelCredentials;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;

/** Reads and validates each TLS file, because gRPC's errors do not say which file is wrong. */
final class TlsFiles {
  private static final int MAX_BYTES = 4 << 20;

  private TlsFiles() {}

  static ChannelCredentials credentials(ClientSettings options) {
    TlsChannelCredentials.Builder tls = TlsChannelCredentials.newBuilder();
    try {
      if (options.caFile != null) {
        tls.trustManager(in(certificates(options.caFile)));
      }
      if (options.certificateFile != null && options.keyFile != null) {
        byte[] chain = certificates(options.certificateFile);
        tls.keyManager(in(chain), in(key(options.keyFile, chain)));
      }
    } catch (IOException e) {
      throw new AssertionError("reading an array cannot fail", e);
    }
    return tls.build();
  }

  private static byte[] certificates(Path file) {
    byte[] pem = read(file);
    try {
      if (CertificateFactory.getInstance("X.509").generateCertificates(in(pem)).isEmpty()) {
        throw new CertificateException("it is empty");
      }
      return pem;
    } catch (CertificateException e) {
      throw new IllegalArgumentException(file + " holds no PEM certificate", e);
    }
  }

  private static byte[] key(Path file, byte[] chain) {
    byte[] pem = read(file);
    try {
      SslContextBuilder.forClient().keyManager(in(chain), in(pem));
      return pem;
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(file + " holds no unencrypted PKCS#8 key in PEM", e);
    }
  }

  private static byte[] read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(MAX_BYTES + 1);
      if (content.length > MAX_BYTES) {
        throw new IllegalArgumentException(file + " is larger than 4 MiB");
      }
      return content;
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + file, e);
    }
  }

  private static InputStream in(byte[] bytes) {
    return new ByteArrayInputStream(bytes);
  }
}
