package org.splicesig.grpc.config;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.splicesig.Message;
import org.splicesig.SignatureInfo;
import org.splicesig.Signer;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.SigningKey;
import org.splicesig.service.SplicesigServer;

class LocalTokenTlsTest {
  @Test
  void theCertificateIsCheckedForTheNameGivenThoughTheTokensAddressIsDialled(@TempDir Path dir)
      throws Exception {
    Identity localhost = Identity.valid();
    Path certificate = Files.writeString(dir.resolve("tls.pem"), localhost.certificatePem());
    Files.writeString(dir.resolve("tls.key"), localhost.pkcs8());
    SigningKey key = SigningKey.generate();
    KeyFiles.write(key, dir.resolve("k"));
    String yaml = "keys: {default: {file: k}}\ntls: {certificate: tls.pem, key: tls.key}";
    Path file = Files.writeString(dir.resolve("s.yaml"), yaml);
    try (SplicesigServer server = SplicesigServer.fromFile(file).listen("127.0.0.1:0").start();
        Signer signer =
            SplicesigClient.at("localhost:" + server.address().getPort())
                .tls(certificate)
                .signer()) {
      assertTrue(server.tokenFile().isPresent());
      byte[] signature = signer.sign(Message.of("hello")).join();
      assertEquals(key.publicKey().id(), SignatureInfo.parse(signature).keyId());
    }
  }
}
