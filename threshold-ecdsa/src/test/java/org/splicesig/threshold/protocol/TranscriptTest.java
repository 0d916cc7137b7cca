package org.splicesig.threshold.protocol;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.protobuf.ByteString;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Pins the bytes on the wire and in a share, which parties of different versions must agree on. The
 * hashes are this code's own, since no other implementation has the format. They also pin the order
 * in which randomness is drawn.
 */
class TranscriptTest {
  static Stream<Arguments> transcripts() {
    return Stream.of(
        Arguments.of(
            new Parameters(ThresholdCurve.P256, 3, 2, Parameters.CONSERVATIVE_XI),
            "8d7308b2cea6917752009f8d5c0ccc011e36823055e2b2bc7b7035458898b238",
            "74a0704ad24c008e27493de359a291715baa6353893faa50b8488b82a12fc75b"),
        Arguments.of(
            new Parameters(ThresholdCurve.SECP256K1, 3, 2, Parameters.CONSERVATIVE_XI),
            "5409b50b6042d4f1db4bb611e5fc38914575d236b651a2f9211c1428e561c531",
            "f5cfb9b5c1f4d6924f6803e8e44d7c4dd1b195bae5228648d1083e16caa26a61"),
        Arguments.of(
            new Parameters(ThresholdCurve.P256, 5, 3, Parameters.FAST_XI),
            "7854229ab365a0d76420218ad1fba6c74aeb14ccfed071d9c6cb10a97f79b061",
            "9e6c87bf87f05fe5a130adff06b4d1ddc96a6425a387155c3d56a8b2394910ca"),
        Arguments.of(
            new Parameters(ThresholdCurve.SECP256K1, 5, 3, Parameters.FAST_XI),
            "3ece1d5d68c12bc7e4f4bc812767b4a4af24f4c67a2081ad14336d12bacd1335",
            "910ad75ac378d317cf48200189204d857f4b34da54a2daffa81ccebad4a57557"));
  }

  @ParameterizedTest
  @MethodSource("transcripts")
  void aSeededRunGivesTheKnownBytes(Parameters group, String keyGeneration, String signing)
      throws ProtocolAbortException {
    Table<KeyShare> ceremony = Table.ceremony(group);
    List<KeyShare> shares = ceremony.results();

    SecureRandom random = Table.seeded(-1);
    List<Party> parties = Table.parties(shares, banned -> {}, random);
    List<Integer> signers = List.of(1, 3, 4).subList(0, group.threshold());
    byte[] message = "known answer".getBytes(US_ASCII);
    Table<ByteString> run = Table.signing(parties, signers, message, random).play(f -> f);
    byte[] signature = shares.get(0).key().assemble(message, run.results());

    assertEquals(
        List.of(keyGeneration, signing),
        List.of(
            hash(ceremony.sent, shares.stream().map(KeyShare::encode)),
            hash(
                run.sent,
                Stream.concat(
                    run.results().stream().map(ByteString::toByteArray), Stream.of(signature)))));
  }

  private static String hash(List<Frame> frames, Stream<byte[]> results) {
    MessageDigest sha256 = Oracle.newDigest();
    for (Frame frame : frames) {
      sha256.update(frame.run().toByteArray());
      sha256.update(Bytes.join(frame.round(), frame.from(), frame.to(), frame.body().size()));
      sha256.update(frame.body().toByteArray());
    }
    results.forEach(sha256::update);
    return HexFormat.of().formatHex(sha256.digest());
  }
}
