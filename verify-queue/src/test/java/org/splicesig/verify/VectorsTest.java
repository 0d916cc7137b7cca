package org.splicesig.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verdicts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.splicesig.Message;
import org.splicesig.Verified;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.TrustStore;

@Tag("both-providers")
class VectorsTest {
  private final JsonNode vectors;
  private final TrustStore trust = new TrustStore();

  VectorsTest() throws IOException {
    Path file = Path.of(System.getProperty("splicesig.root"), "docs", "format-v1-vectors.json");
    vectors = new ObjectMapper().readTree(file.toFile());
    for (Map.Entry<String, JsonNode> key : vectors.get("keys").properties()) {
      trust.add(key.getKey(), KeyFiles.parseVerifyingKey(key.getValue().asText().getBytes(UTF_8)));
    }
  }

  private static SignedMessage item(JsonNode item) {
    return SignedMessage.of(
        item.get("key").asText(),
        Message.of(item.get("message").asText()).withContext(item.get("context").asText()),
        Base64.getDecoder().decode(item.get("signature").asText()));
  }

  @Test
  void everyCaseHasItsResultAloneAndInOneQueueOfEachPolicy() {
    assertEquals(86, vectors.get("cases").size());
    for (Policy policy : Policy.values()) {
      VerifyQueue queue = stepped(trust).policy(policy).build();
      for (JsonNode c : vectors.get("cases")) {
        SignedMessage item = item(c);
        String expected = c.get("expect").asText();
        String name = c.get("name").asText();
        assertEquals(
            expected, Verdicts.alone(trust, item.signer(), item.message(), item.signature()), name);
        CompletableFuture<Verified> queued =
            queue.verify(item.signer(), item.message(), item.signature());
        drain(queue);
        assertEquals(expected, verdict(queued), name);
      }
    }
  }

  @TestFactory
  Stream<DynamicTest> everyScenarioHoldsInManyOrders() {
    assertEquals(9, vectors.get("scenarios").size());
    return vectors
        .get("scenarios")
        .valueStream()
        .map(s -> DynamicTest.dynamicTest(s.get("name").asText(), () -> run(s)));
  }

  private void run(JsonNode scenario) {
    Random random = new Random(3);
    for (int round = 0; round < 100; round++) {
      VerifyQueue queue = stepped(trust).build();
      List<JsonNode> items = new ArrayList<>(scenario.get("items").valueStream().toList());
      Collections.shuffle(items, random);
      List<CompletableFuture<Verified>> futures =
          items.stream()
              .map(VectorsTest::item)
              .map(i -> queue.submit(i.signer(), i.message(), i.signature()))
              .toList();
      List<CompletableFuture<Verified>> forces = new ArrayList<>(futures);
      Collections.shuffle(forces, random);
      for (CompletableFuture<Verified> future : forces) {
        queue.force(future);
        drain(queue);
        assertTrue(future.isDone());
      }
      assertEquals(
          items.stream().map(item -> item.get("expect").asText()).toList(), verdicts(futures));
      assertTrue(queue.stats().publicKeyChecks() <= scenario.get("max_public_key_checks").asInt());
    }
  }
}
