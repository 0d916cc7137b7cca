package org.splicesig.benchmarks;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Random;
import org.splicesig.Message;

/** Distinct 100-byte messages, each known by a number. Not thread-safe. */
public final class NumberedBodies {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] body = new byte[100];

  public NumberedBodies() {
    new Random(1).nextBytes(body);
  }

  /** Returns a body in an array that the next call overwrites. */
  byte[] body(long number) {
    LONG.set(body, 0, number);
    return body;
  }

  public Message message(long number) {
    return Message.of(body(number));
  }
}
