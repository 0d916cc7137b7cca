package org.splicesig;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.TrustStore;
import org.splicesig.tree.VectorSwitch;

/** Runs docs/bundle-v1-vectors.json. */
class BundleVectorsTest {
  private static final Set<String> NEED_NO_KEY = Set.of("malformed", "unsupported", "mismatch");

  private final List<JsonNode> cases = new ArrayList<>();
  private final StandaloneVerifier verifier;

  BundleVectorsTest() throws IOException {
    Path file = Path.of(System.getProperty("splicesig.root"), "docs", "bundle-v1-vectors.json");
    JsonNode vectors = new ObjectMapper().readTree(file.toFile());
    vectors.get("cases").forEach(cases::add);
    TrustStore keys = new TrustStore();
    for (Map.Entry<String, JsonNode> key : vectors.get("keys").properties()) {
      keys.add(
          key.getKey(), KeyFiles.parseVerifyingKey(key.getValue().asText().getBytes(US_ASCII)));
    }
    verifier = new StandaloneVerifier(keys);
  }

  @Test
  void everyCaseWithTheJdksDigest() throws Exception {
    assertEquals(71, cases.size());
    for (JsonNode vector : cases) {
      check(vector);
    }
  }

  @Test
  void everyCaseInVectorLanes() throws Exception {
    try (VectorSwitch vectors = VectorSwitch.on()) {
      for (JsonNode vector : cases) {
        check(vector);
        assertTrue(vectors.isOn(), vector.get("name").asText());
      }
      assertTrue(vectors.passes() > 100);
    }
  }

  private void check(JsonNode vector) throws Exception {
    String name = vector.get("name").asText();
    String expected = vector.get("expect").asText();
    String signer = vector.get("key").asText();
    MessageList messages = messages(vector);
    byte[] bundle = vector.get("bundle").binaryValue();
    assertEquals(expected, outcome(() -> verifier.verifyBundle(signer, messages, bundle)), name);
    assertEquals(
        NEED_NO_KEY.contains(expected) ? expected : "valid",
        outcome(() -> Bundle.parse(bundle).signatures(messages)),
        name);
    if (!expected.equals("valid")) {
      return;
    }
    List<byte[]> signatures = Bundle.parse(bundle).signatures(messages);
    if (vector.has("signatures")) {
      assertArrayEquals(signatures(vector).toArray(), signatures.toArray(), name);
    } else {
      MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
      signatures.forEach(sha256::update);
      assertEquals(
          vector.get("signatures_sha256").asText(),
          HexFormat.of().formatHex(sha256.digest()),
          name);
    }
    VerifiedBundle verified = verifier.verifyBundle(signer, messages, bundle);
    assertEquals(messages.size(), verified.size(), name);
    for (int i = 0; i < messages.size(); i += 1 + messages.size() / 30) {
      assertEquals(verifier.verify(signer, messages.get(i), signatures.get(i)), verified.get(i));
    }
    List<byte[]> bare = Bundle.parse(Bundle.parse(bundle).withoutSplices()).signatures(messages);
    for (int i = 0; i < messages.size(); i++) {
      assertArrayEquals(SignatureInfo.parse(signatures.get(i)).withoutSplices(), bare.get(i), name);
    }
    String refusal =
        assertThrows(RejectedException.class, () -> SignatureInfo.parse(bundle)).getMessage();
    assertTrue(refusal.startsWith("malformed: this is a bundle"), refusal);
    byte[] packed = Bundle.pack(messages, signatures);
    assertArrayEquals(
        signatures.toArray(), Bundle.parse(packed).signatures(messages).toArray(), name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"packed from scattered leaves", "packed from leaves out of order"})
  void packingGivesTheKnownBytes(String name) throws Exception {
    JsonNode vector = named(name);
    assertArrayEquals(
        vector.get("bundle").binaryValue(), Bundle.pack(messages(vector), signatures(vector)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "p256, a whole batch",
        "one message",
        "a head of kind 1",
        "two batches, the newer first",
        "the same part twice",
        "a seeded span beside a listed one",
        "packed from scattered leaves"
      })
  void changingAnyBitOrTheLengthGetsABundleRejected(String name) throws Exception {
    JsonNode vector = named(name);
    String signer = vector.get("key").asText();
    MessageList messages = messages(vector);
    byte[] bundle = vector.get("bundle").binaryValue();
    for (int bit = 0; bit < bundle.length * Byte.SIZE; bit++) {
      byte[] changed = bundle.clone();
      changed[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      assertThrows(
          RejectedException.class,
          () -> verifier.verifyBundle(signer, messages, changed),
          "bit " + bit);
    }
    for (int length = 0; length <= bundle.length + 40; length++) {
      byte[] resized = Arrays.copyOf(bundle, length);
      assertEquals(
          length == bundle.length ? "valid" : "malformed",
          outcome(() -> verifier.verifyBundle(signer, messages, resized)));
    }
  }

  private JsonNode named(String name) {
    return cases.stream().filter(c -> c.get("name").asText().equals(name)).findAny().orElseThrow();
  }

  private static MessageList messages(JsonNode vector) {
    List<byte[]> bodies = new ArrayList<>();
    vector.get("messages").forEach(body -> bodies.add(body.asText().getBytes(UTF_8)));
    return MessageList.of(bodies).withContext(vector.get("context").asText());
  }

  private static List<byte[]> signatures(JsonNode vector) throws IOException {
    List<byte[]> signatures = new ArrayList<>();
    for (JsonNode signature : vector.get("signatures")) {
      signatures.add(signature.binaryValue());
    }
    return signatures;
  }

  private static String outcome(Callable<?> check) throws Exception {
    try {
      check.call();
      return "valid";
    } catch (RejectedException e) {
      return e.reason().toString();
    }
  }
}
