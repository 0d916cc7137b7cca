package org.splicesig.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.splicesig.Message;
import org.splicesig.MessageList;

/** Distinct messages, each known by a number, and all with one context. Not thread-safe. */
public final class NumberedBodies {
  /** It has 12 bytes, which give each leaf a second block of SHA-256. */
  static final String CONTEXT = "chat/post/v1";

  private static final int MIXED_LENGTHS = 1024;
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final int list;
  private final byte[][] arrays;

  /** Bodies of 100 bytes. */
  public NumberedBodies() {
    this(TrafficShape.ONE_STREAM);
  }

  NumberedBodies(TrafficShape traffic) {
    list = traffic.list();
    double range = (double) traffic.longest() / traffic.shortest();
    arrays = new byte[range > 1 ? MIXED_LENGTHS : list][];
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < arrays.length; i++) {
      arrays[i] = new byte[(int) (traffic.shortest() * Math.pow(range, random.nextDouble()))];
      random.nextBytes(arrays[i]);
    }
  }

  /** Returns the same bodies, each followed by the context, for a plain signature to cover both. */
  static NumberedBodies endingInContext(TrafficShape traffic) {
    NumberedBodies bodies = new NumberedBodies(traffic);
    byte[] context = CONTEXT.getBytes(UTF_8);
    for (int i = 0; i < bodies.arrays.length; i++) {
      int length = bodies.arrays[i].length;
      bodies.arrays[i] = Arrays.copyOf(bodies.arrays[i], length + context.length);
      System.arraycopy(context, 0, bodies.arrays[i], length, context.length);
    }
    return bodies;
  }

  /** Returns a body in an array that the next call may overwrite. */
  byte[] body(long number) {
    byte[] body = arrays[(int) number & (arrays.length - 1)];
    LONG.set(body, 0, number);
    return body;
  }

  public Message message(long number) {
    return messageOf(body(number));
  }

  static Message messageOf(byte[] body) {
    return Message.of(body).withContext(CONTEXT);
  }

  /** Returns a list, hashed from its raw bodies. List 0 begins with message 0. */
  MessageList list(long number) {
    byte[][] bodies = new byte[list][];
    for (int i = 0; i < list; i++) {
      bodies[i] = body(number * list + i);
    }
    return MessageList.of(Arrays.asList(bodies)).withContext(CONTEXT);
  }
}
