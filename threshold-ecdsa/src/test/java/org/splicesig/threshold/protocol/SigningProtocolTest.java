package org.splicesig.threshold.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.abort;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.crypto.signers.StandardDSAEncoding;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.splicesig.keys.KeyFiles;

/** Honest groups. */
class SigningProtocolTest {
  @TempDir Path directory;

  static Stream<Parameters> groups() {
    return ArithmeticTest.CURVES.stream()
        .flatMap(
            curve ->
                Stream.of(
                    new Parameters(curve, 3, 2, Parameters.FAST_XI),
                    new Parameters(curve, 3, 2, Parameters.CONSERVATIVE_XI),
                    new Parameters(curve, 5, 3, Parameters.FAST_XI)));
  }

  @Test
  void threeOfFiveSignAtTheLargerXi() throws ProtocolAbortException {
    List<KeyShare> shares =
        Table.shares(new Parameters(ThresholdCurve.SECP256K1, 5, 3, Parameters.CONSERVATIVE_XI));
    List<Party> parties = Table.parties(shares, banned -> {}, Table.RANDOM);
    byte[] message = {1};
    GroupKey key = shares.get(0).key();
    byte[] signature =
        key.assemble(
            message, Table.signing(parties, List.of(2, 4, 5), message).play(f -> f).results());
    assertTrue(key.publicKey().verifySeal(message, signature));
  }

  @ParameterizedTest
  @MethodSource("groups")
  void everySubsetMakesASignatureThatOpenSslAccepts(Parameters group) throws Exception {
    List<KeyShare> shares = Table.shares(group);
    List<Party> parties = Table.parties(shares, banned -> {}, Table.RANDOM);
    GroupKey key = GroupKey.of(shares.get(0).key().publicKey());
    KeyFiles.write(key.publicKey(), directory.resolve("key"));
    for (int mask = 0; mask < 1 << group.parties(); mask++) {
      int chosen = mask;
      List<Integer> signers =
          IntStream.rangeClosed(1, group.parties())
              .filter(i -> (chosen >> (i - 1) & 1) == 1)
              .boxed()
              .toList();
      if (signers.size() == group.threshold()) {
        byte[] message = signers.toString().getBytes(UTF_8);
        List<ByteString> fragments =
            Table.signing(parties, signers, message).play(f -> f).results();
        byte[] signature = key.assemble(message, fragments);
        BigInteger order = group.curve().zq.order;
        BigInteger s = StandardDSAEncoding.INSTANCE.decode(order, signature)[1];
        assertTrue(s.shiftLeft(1).compareTo(order) < 0);
        Files.write(directory.resolve("message"), message);
        Files.write(directory.resolve("signature"), signature);
        assertEquals("Verified OK", openssl());
      }
    }
  }

  private String openssl() throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
            "openssl", "dgst", "-sha256", "-verify", "key", "-signature", "signature", "message");
    Process process;
    try {
      process = command.directory(directory.toFile()).redirectErrorStream(true).start();
    } catch (IOException e) {
      return abort("openssl is not installed");
    }
    return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
  }
}
