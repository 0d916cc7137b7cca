package org.splicesig.grpc.server;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.MultiGauge.Row;
import io.micrometer.core.instrument.Tags;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.TrustedKey;

/** Series that say which keys and certificates are in use, and until when. Thread-safe. */
final class ExpiryMetrics {
  private final MultiGauge keyIds;
  private final MultiGauge keyEnds;
  private final MultiGauge certificateEnds;

  ExpiryMetrics(MeterRegistry registry) {
    keyIds =
        MultiGauge.builder("splicesig.key.info")
            .description("The key that each name signs with")
            .register(registry);
    keyEnds =
        MultiGauge.builder("splicesig.key.expiry.timestamp.seconds")
            .description("When that key's period of validity ends")
            .register(registry);
    certificateEnds =
        MultiGauge.builder("splicesig.certificate.expiry.timestamp.seconds")
            .description("When each certificate in the TLS settings expires")
            .register(registry);
  }

  void watchKeys(ServiceKeys keys) {
    List<Row<?>> ids = new ArrayList<>();
    List<Row<?>> ends = new ArrayList<>();
    for (NamedKey key : keys.all()) {
      for (TrustedKey terms : keys.trusted(key.name)) {
        if (key.signsWith(terms.key())) {
          Tags name = Tags.of("key", key.name);
          String id = terms.key().id().toString();
          ids.add(Row.of(name.and("key_id", id, "algorithm", terms.key().algorithm()), 1));
          ends.add(Row.of(name, end(terms)));
        }
      }
    }
    keyIds.register(ids, true);
    keyEnds.register(ends, true);
  }

  private static double end(TrustedKey terms) {
    Instant never = TrustedKey.of(terms.key()).notAfter();
    return terms.notAfter().isBefore(never)
        ? (double) terms.notAfter().getEpochSecond()
        : Double.POSITIVE_INFINITY;
  }

  void watchCertificates(ServiceSettings.@Nullable Tls tls) {
    List<Row<?>> ends = new ArrayList<>();
    if (tls != null) {
      tls.chain().forEach(certificate -> ends.add(row("server", certificate)));
      tls.clientCas().forEach(certificate -> ends.add(row("client-ca", certificate)));
    }
    certificateEnds.register(ends, true);
  }

  /** A renewed certificate may be listed beside the old one, with the same subject. */
  private static Row<?> row(String use, X509Certificate certificate) {
    Tags tags =
        Tags.of("use", use)
            .and("subject", certificate.getSubjectX500Principal().getName())
            .and("serial", certificate.getSerialNumber().toString(16));
    return Row.of(tags, certificate.getNotAfter().toInstant().getEpochSecond());
  }
}
