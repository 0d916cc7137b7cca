package org.splicesig.cosign.bls;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.bouncycastle.crypto.bls.BLS12_381G2Point;
import org.bouncycastle.crypto.bls.BLS12_381Serialization;
import org.bouncycastle.crypto.bls.Fp2Element;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.splicesig.cosign.bls.Backend.G1;
import org.splicesig.cosign.bls.Backend.G2;

/** Ethereum's bls12-381-tests. What the product has no use for is built from the primitives. */
class BlsVectorsTest {
  private Backend backend;

  @ParameterizedTest
  @MethodSource("org.splicesig.cosign.bls.BlsTest#backends")
  void everyCasePasses(Backend backend) throws IOException {
    this.backend = backend;
    Path folder = Path.of(System.getProperty("splicesig.testData", ""), "bls");
    assumeTrue(Files.isDirectory(folder), "no BLS vectors in " + folder);
    List<Path> cases;
    try (Stream<Path> files = Files.walk(folder)) {
      cases = files.filter(file -> file.toString().endsWith(".json")).toList();
    }
    assertEquals(104, cases.size());
    for (Path file : cases) {
      JsonNode json = new ObjectMapper().readTree(file.toFile());
      JsonNode output = json.get("output");
      String actual;
      try {
        actual = run(file.getParent().getFileName().toString(), json.get("input"));
      } catch (IllegalArgumentException refused) {
        actual = output.isBoolean() ? "false" : "null";
      }
      assertEquals(output.isObject() ? compress(output) : output.asText(), actual, file.toString());
    }
  }

  private String run(String operation, JsonNode in) {
    return switch (operation) {
      case "sign" ->
          hex(
              BlsSecretKey.parse(backend, bytes(in.get("privkey")))
                  .sign(bytes(in.get("message")))
                  .bytes());
      case "aggregate" ->
          elements(in)
              .map(this::signature)
              .reduce(BlsSignature::add)
              .map(s -> hex(s.bytes()))
              .orElse("null");
      case "hash_to_G2" ->
          hex(
              backend
                  .hash(
                      in.get("msg").asText().getBytes(US_ASCII),
                      "QUUX-V01-CS02-with-BLS12381G2_XMD:SHA-256_SSWU_RO_")
                  .compress());
      default -> String.valueOf(check(operation, in));
    };
  }

  private boolean check(String operation, JsonNode in) {
    return switch (operation) {
      case "verify" -> verify(in.get("pubkey"), in.get("message"), in.get("signature"));
      case "fast_aggregate_verify" -> {
        KeySet keys = keySet(in.get("pubkeys"));
        BitSet all = new BitSet();
        all.set(0, keys.size());
        yield keys.verify(all, bytes(in.get("message")), signature(in.get("signature")));
      }
      case "aggregate_verify" -> aggregateVerify(in);
      case "batch_verify" ->
          IntStream.range(0, in.get("pubkeys").size())
              .allMatch(
                  i ->
                      verify(
                          in.get("pubkeys").get(i),
                          in.get("messages").get(i),
                          in.get("signatures").get(i)));
      case "deserialization_G1" -> isInG1(bytes(in.get("pubkey")));
      case "deserialization_G2" -> signature(in.get("signature")).point.inSubgroup();
      default -> throw new AssertionError(operation);
    };
  }

  private boolean verify(JsonNode key, JsonNode message, JsonNode signature) {
    return key(key).verify(bytes(message), signature(signature));
  }

  private boolean aggregateVerify(JsonNode in) {
    G2 signature = signature(in.get("signature")).point;
    List<G1> left = new ArrayList<>(List.of(backend.generator().negate()));
    List<G2> right = new ArrayList<>(List.of(signature));
    elements(in.get("pubkeys")).forEach(key -> left.add(key(key).point));
    elements(in.get("messages"))
        .forEach(message -> right.add(backend.hash(bytes(message), Ciphersuite.SIGNATURE)));
    return !signature.isInfinity() && signature.inSubgroup() && backend.pairsToOne(left, right);
  }

  /** The vectors let infinity decode, though it is no key. */
  private boolean isInG1(byte[] bytes) {
    G1 point = bytes.length == BlsPublicKey.BYTES ? backend.decompressG1(bytes) : null;
    return (point != null && point.isInfinity()) || BlsPublicKey.parse(backend, bytes) != null;
  }

  private KeySet keySet(JsonNode keys) {
    return new KeySet(elements(keys).map(this::key).toList());
  }

  private BlsPublicKey key(JsonNode hex) {
    return BlsPublicKey.parse(backend, bytes(hex));
  }

  private BlsSignature signature(JsonNode hex) {
    BlsSignature signature = BlsSignature.parse(backend, bytes(hex));
    if (signature == null) {
      throw new IllegalArgumentException("no point");
    }
    return signature;
  }

  private static String compress(JsonNode point) {
    return hex(
        BLS12_381Serialization.compressG2(
            BLS12_381G2Point.of(element(point.get("x")), element(point.get("y")))));
  }

  private static Fp2Element element(JsonNode pair) {
    String[] parts = pair.asText().replace("0x", "").split(",", -1);
    return Fp2Element.of(new BigInteger(parts[0], 16), new BigInteger(parts[1], 16));
  }

  private static Stream<JsonNode> elements(JsonNode array) {
    return IntStream.range(0, array.size()).mapToObj(array::get);
  }

  private static byte[] bytes(JsonNode hex) {
    return HexFormat.of().parseHex(hex.asText().substring(2));
  }

  private static String hex(byte[] bytes) {
    return "0x" + HexFormat.of().formatHex(bytes);
  }
}
