package org.splicesig.grpc.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AdminHttpTest extends ServiceFixture {
  private static Socket send(InetSocketAddress address, String text) throws IOException {
    Socket socket = new Socket(address.getAddress(), address.getPort());
    socket.setSoTimeout(8000); // Under the server's own patience.
    socket.getOutputStream().write(text.getBytes(US_ASCII));
    return socket;
  }

  private String answer(String request) throws IOException {
    try (Socket socket = send(service.addresses().adminHttp(), request)) {
      return new String(socket.getInputStream().readAllBytes(), US_ASCII);
    }
  }

  private static void assertClosed(Socket socket) throws IOException {
    try {
      assertEquals(-1, socket.getInputStream().read());
    } catch (SocketException reset) {
      // It was closed before what it sent had been read.
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "GET /hea", "POST /health HTTP/1.1\r\nContent-Length: 9\r\n\r\n"})
  void idleAndHalfSentConnectionsMakeWayForAProbe(String sent) throws Exception {
    start();
    List<Socket> held = new ArrayList<>();
    try {
      for (int i = 0; i < 3 * AdminHttp.CONNECTIONS; i++) {
        held.add(send(service.addresses().adminHttp(), sent));
      }
      assertEquals(200, get("/health").statusCode());
      assertEquals(200, get("/metrics").statusCode());
      for (Socket old : held.subList(0, 2 * AdminHttp.CONNECTIONS)) {
        assertClosed(old);
      }
    } finally {
      for (Socket socket : held) {
        socket.close();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "GET /hea"})
  void anUnfinishedRequestIsCutOff(String sent) throws Exception {
    Health health = new Health(new ServiceKeys(1 << 20, time));
    try (AdminHttp admin = new AdminHttp(ANY_PORT, health, new Metrics(), Duration.ofMillis(50));
        Socket slow = send(admin.address(), sent)) {
      assertClosed(slow);
    }
  }

  @Test
  void itSpeaksAsBalancersDo() throws Exception {
    start();
    String ok = "HTTP/1.1 200 OK";
    assertTrue(answer("OPTIONS /health HTTP/1.0\r\n\r\n").startsWith(ok));
    assertTrue(answer("GET http://a/health?b HTTP/1.1\r\n\r\n").endsWith("\r\n\r\nSERVING\n"));
    assertTrue(
        answer("GET /health/splicesig.v1.SigningService%2Fdefault HTTP/1.1\r\n\r\n")
            .startsWith(ok));
    String head = answer("HEAD /metrics HTTP/1.1\r\n\r\n");
    assertTrue(head.startsWith(ok) && head.endsWith("\r\n\r\n"), head);
    for (String bad : List.of("nonsense", "GET /% HTTP/1.1", "GET a:b HTTP/1.1")) {
      assertTrue(answer(bad + "\r\n\r\n").startsWith("HTTP/1.1 400"), bad);
    }
  }
}
