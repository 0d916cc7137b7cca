package org.splicesig.benchmarks.soak;

import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Set;
import org.splicesig.proto.v1.SignRequest;

/** Each round retries one large call, which times out behind its key's cap on seals. */
final class ShortDeadlineClient extends MemoryStressClient {
  static final String NAME = "short-deadline";
  static final int MESSAGES = 5000;

  private static final Duration DEADLINE = Duration.ofMillis(500);

  /**
   * A call may be refused while other clients hold the memory, and the server may reset it just
   * before the client sees the deadline pass.
   */
  private static final Set<Status.Code> EXPECTED =
      Set.of(Status.Code.DEADLINE_EXCEEDED, Status.Code.CANCELLED, Status.Code.RESOURCE_EXHAUSTED);

  private final SignRequest request;

  ShortDeadlineClient(InetSocketAddress server) {
    super(NAME, server);
    SignRequest.Builder items = SignRequest.newBuilder();
    for (ItemForm form : ItemForm.ofLargeRequest(MESSAGES)) {
      items.addItems(form.toSign(NAME).setKey(SoakServerFiles.CAPPED));
    }
    request = items.build();
  }

  @Override
  void round() {
    try {
      sign(request, DEADLINE);
    } catch (StatusRuntimeException e) {
      if (!EXPECTED.contains(e.getStatus().getCode())) {
        throw e;
      }
    }
  }
}
