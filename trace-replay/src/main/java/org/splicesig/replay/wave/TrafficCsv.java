package org.splicesig.replay.wave;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.OutputStream;

/** Writes traffic as CSV. No field can need quoting. */
public final class TrafficCsv {
  private static final int CHUNK_BYTES = 1 << 16;

  private TrafficCsv() {}

  /** Writes a header and the remaining messages, and returns how many those were. */
  public static long write(WaveTraffic traffic, OutputStream out) throws IOException {
    StringBuilder text = new StringBuilder("time,sender,conversation,size\n");
    long rows = 0;
    for (; traffic.next(); rows++) {
      long fraction = traffic.millis() % 1000;
      text.append(traffic.millis() / 1000);
      text.append(fraction < 10 ? ".00" : fraction < 100 ? ".0" : ".").append(fraction);
      text.append(",u").append(traffic.user()).append(",w").append(traffic.wave());
      text.append(',').append(traffic.size()).append('\n');
      if (text.length() >= CHUNK_BYTES) {
        out.write(text.toString().getBytes(US_ASCII));
        text.setLength(0);
      }
    }
    out.write(text.toString().getBytes(US_ASCII));
    return rows;
  }
}
