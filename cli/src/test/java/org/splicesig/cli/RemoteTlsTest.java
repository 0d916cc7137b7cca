package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.splicesig.service.SplicesigServer;

/** The options for TLS and tokens, against a server that requires them. */
class RemoteTlsTest extends CommandFixture {
  private static final String TOKEN = "the-right-secret-0123456789abcdef0123456789";

  private SplicesigServer server;
  private String address;
  private String file;

  @BeforeEach
  void start() throws IOException {
    Processes.require("openssl");
    Processes.run(
            dir,
            """
            set -e
            new() {
              openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
                -subj "/CN=$1" -keyout "$1.key" "${@:2}"
            }
            issue() {
              new "$1" | openssl x509 -req -days 30 -CA "$2.pem" -CAkey "$2.key" \
                -set_serial "$RANDOM" -extfile <(echo "subjectAltName=$3") -out "$1.pem"
            }
            new ca -x509 -days 30 -out ca.pem
            new other -x509 -days 30 -out other.pem
            issue server ca IP:127.0.0.1
            issue app ca DNS:app
            issue impostor other DNS:app
            """)
        .exits(0);
    write("token", TOKEN + "\n");
    String configuration =
        """
        listen: 127.0.0.1:0
        tls: {certificate: server.pem, key: server.key, client_ca: ca.pem}
        keys:
          default: {file: k.key}
        clients:
          app:
            tokens: [{file: token}]
            certificates: [app]
            keys: [default]
            contexts: [""]
        """;
    server = SplicesigServer.fromFile(Path.of(write("server.yaml", configuration))).start();
    address = "127.0.0.1:" + server.address().getPort();
    file = write("a", "text");
  }

  @AfterEach
  void stop() {
    if (server != null) {
      server.close();
    }
  }

  private Result remote(String command, String... args) {
    Result result = run(join(args, command, file, "--server", address));
    assertFalse((result.out() + result.err()).contains("secret"), result.err());
    return result;
  }

  private Result trusting(String command, String... args) {
    return remote(command, join(args, "--ca", path("ca.pem")));
  }

  @Test
  void aCertificateNamesTheClient() {
    String[] app = {"--cert", path("app.pem"), "--cert-key", path("app.key")};
    trusting("sign", app).exits(0);
    trusting("verify", app).exits(0);
    verify(file).exits(0);
    trusting("verify").fails("UNAUTHENTICATED");
    trusting("verify", "--cert", path("impostor.pem"), "--cert-key", path("impostor.key"))
        .fails("cannot use the server");
    trusting("verify", "--cert", path("app.pem"), "--cert-key", path("other.key"))
        .fails("cannot use the server");
  }

  @Test
  void aCertificatesKeyThatOthersCanReadGetsAWarning() throws IOException {
    String[] app = {"--cert", path("app.pem"), "--cert-key", path("app.key")};
    assertEquals("", trusting("sign", app).exits(0).err());
    Processes.run(dir, "chmod 644 app.key").exits(0);
    trusting("verify", app).exits(0).warns(path("app.key") + " can be read by other users");
  }

  @Test
  void aTokenComesFromAFileOrElseTheEnvironment() {
    environment.put("SPLICESIG_TOKEN", "a-wrong-secret");
    trusting("sign").fails("UNAUTHENTICATED");
    trusting("sign", "--token-file", path("token")).exits(0);
    environment.put("SPLICESIG_TOKEN", TOKEN);
    trusting("verify").exits(0);
    trusting("sign", "--context", "another").fails("the server refused");
  }

  @Test
  void theServerMustHaveATrustedCertificateForItsName() {
    environment.put("SPLICESIG_TOKEN", TOKEN);
    remote("sign").fails("cannot use the server");
    remote("sign", "--tls").fails("certification path");
    remote("sign", "--ca", path("other.pem")).fails("certification path");
    trusting("sign", "--insecure").fails("cannot be combined with TLS");
    address = "localhost:" + server.address().getPort();
    trusting("sign").fails("localhost found");
  }
}
