package org.splicesig.kms;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** An HTTPS proxy on loopback. It ends each tunnel's TLS, and leads them all to one local port. */
final class FakeProxy implements AutoCloseable {
  private interface Task {
    void run() throws IOException;
  }

  static final String PASSWORD = "throw-away";

  /** The first line of each request. */
  final Set<String> requests = ConcurrentHashMap.newKeySet();

  private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final SSLContext tls = SSLContext.getInstance("TLS");
  private final int targetPort;

  FakeProxy(Path keyStore, int targetPort) throws IOException, GeneralSecurityException {
    this.targetPort = targetPort;
    char[] password = PASSWORD.toCharArray();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(KeyStore.getInstance(keyStore.toFile(), password), password);
    tls.init(keys.getKeyManagers(), null, null);
    inBackground(
        () -> {
          while (true) {
            Socket client = listener.accept();
            inBackground(() -> tunnel(client));
          }
        });
  }

  String url() {
    return "http://127.0.0.1:" + listener.getLocalPort();
  }

  private void tunnel(Socket client) throws IOException {
    try (client;
        Socket target = new Socket(InetAddress.getLoopbackAddress(), targetPort)) {
      var head = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
      requests.add(head.lines().takeWhile(line -> !line.isEmpty()).toList().get(0));
      client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(US_ASCII));
      Socket secure = tls.getSocketFactory().createSocket(client, null, true);
      inBackground(() -> secure.getInputStream().transferTo(target.getOutputStream()));
      target.getInputStream().transferTo(secure.getOutputStream());
    }
  }

  private static void inBackground(Task task) {
    new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException closed) {
                // Each task ends with its socket.
              }
            })
        .start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
