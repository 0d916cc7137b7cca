package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;

/** Answers DNS queries for IPv4 addresses (RFC 1035), on loopback. */
final class NameServer implements AutoCloseable {
  private static final int HEADER_BYTES = 12;
  private static final short TYPE_A = 1;

  final Map<String, InetAddress> addresses = new ConcurrentHashMap<>();
  private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());

  NameServer() throws IOException {
    new Thread(this::serve, "name-server").start();
  }

  String address() {
    return "127.0.0.1:" + socket.getLocalPort();
  }

  private void serve() {
    try {
      while (true) {
        DatagramPacket packet = new DatagramPacket(new byte[512], 512);
        socket.receive(packet);
        packet.setLength(answer(ByteBuffer.wrap(packet.getData())));
        socket.send(packet);
      }
    } catch (IOException e) {
      if (!socket.isClosed()) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** Turns a query into its response, and returns the length. */
  private int answer(ByteBuffer message) {
    message.position(HEADER_BYTES);
    StringJoiner name = new StringJoiner(".");
    for (int length; (length = message.get()) != 0; ) {
      byte[] label = new byte[length];
      message.get(label);
      name.add(new String(label, US_ASCII));
    }
    InetAddress address = message.getShort() == TYPE_A ? addresses.get(name.toString()) : null;
    short internet = message.getShort();
    message.putShort(2, (short) 0x8180); // A response, with no error.
    message.putShort(6, (short) (address == null ? 0 : 1)).putInt(8, 0); // The counts of records.
    if (address != null) {
      message.putShort((short) (0xc000 | HEADER_BYTES)); // Points at the question's name.
      message.putShort(TYPE_A).putShort(internet).putInt(1);
      message.putShort((short) 4).put(address.getAddress());
    }
    return message.position();
  }

  @Override
  public void close() {
    socket.close();
  }
}
