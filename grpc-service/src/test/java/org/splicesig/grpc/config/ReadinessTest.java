package org.splicesig.grpc.config;

import static io.grpc.health.v1.HealthCheckResponse.ServingStatus.NOT_SERVING;
import static io.grpc.health.v1.HealthCheckResponse.ServingStatus.SERVING;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.grpc.wire.Methods;

class ReadinessTest extends Installation {
  private ServingStatus health(String name) {
    return HealthGrpc.newBlockingStub(channel)
        .check(HealthCheckRequest.newBuilder().setService(name).build())
        .getStatus();
  }

  @ParameterizedTest
  @CsvSource({".key.yaml, 'not_after: 2020-01-01'", ".key.yaml, 'revoked: true'", ".key, damaged"})
  void aReplicaIsReadyToSignWhileAnyKeyCan(String suffix, String content) throws IOException {
    newKey("a.key");
    newKey("b.key");
    start("keys: {default: {file: a.key}, other: {file: b.key}}");
    write("b" + suffix, content);
    settle();
    assertEquals(NOT_SERVING, health(Methods.SIGNING + "/other"));
    assertEquals(SERVING, health(Methods.SIGNING));
    sign(channel);

    write("a" + suffix, content);
    settle();
    assertEquals(NOT_SERVING, health(Methods.SIGNING));
    assertEquals(SERVING, health(Methods.VERIFICATION));
    assertEquals(SERVING, health(""));
  }
}
