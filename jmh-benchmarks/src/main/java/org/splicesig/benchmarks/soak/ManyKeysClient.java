package org.splicesig.benchmarks.soak;

import java.net.InetSocketAddress;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.SignRequest;

/**
 * Signs with {@link SoakServerFiles#MANY_KEYS} keys in turn, and never names the same stream twice.
 */
final class ManyKeysClient extends MemoryStressClient {
  static final String NAME = "many-keys";
  static final int ITEMS = 2000;
  static final int KEYS_PER_ROUND = 20;

  /** These have about 200,000 names, which would take a third of the heap to remember. */
  private static final int ROUNDS_TO_FILL = 100;

  private long names;

  ManyKeysClient(InetSocketAddress server) {
    super(NAME, server);
  }

  /**
   * Starts to fill the server's tables of streams. They would otherwise grow during the soak, and
   * hide a leak as large as themselves.
   */
  void startFilling() {
    start(
        () -> {
          for (int i = 0; i < ROUNDS_TO_FILL; i++) {
            round();
          }
        });
  }

  @Override
  void round() {
    SignRequest.Builder request = SignRequest.newBuilder();
    for (int i = 0; i < ITEMS; i++, names++) {
      String number = Long.toString(names);
      request.addItems(
          ItemForm.SINGLE
              .toSign(number)
              .setKey(
                  SoakServerFiles.MANY
                      + names / (ITEMS / KEYS_PER_ROUND) % SoakServerFiles.MANY_KEYS)
              .setStream("0".repeat(Wire.MAX_NAME_CHARS - number.length()) + number));
    }
    sign(request.build(), PATIENCE);
  }
}
