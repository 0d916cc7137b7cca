package org.splicesig.verify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.outcome;
import static org.splicesig.verify.Verdicts.reason;
import static org.splicesig.verify.Verdicts.stepped;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.TrustStore;

@Tag("both-providers")
class BundleVectorsTest {
  private record Case(String name, Bundled list, String expected) {}

  private final List<Case> cases = new ArrayList<>();
  private final TrustStore trust = new TrustStore();

  BundleVectorsTest() throws IOException {
    Path file = Path.of(System.getProperty("splicesig.root"), "docs", "bundle-v1-vectors.json");
    JsonNode vectors = new ObjectMapper().readTree(file.toFile());
    for (Map.Entry<String, JsonNode> key : vectors.get("keys").properties()) {
      trust.add(key.getKey(), KeyFiles.parseVerifyingKey(key.getValue().asText().getBytes(UTF_8)));
    }
    for (JsonNode c : vectors.get("cases")) {
      List<Message> bodies =
          c.get("messages").valueStream().map(m -> Message.of(m.asText())).toList();
      Bundled list =
          new Bundled(
              c.get("key").asText(),
              MessageList.ofMessages(bodies).withContext(c.get("context").asText()),
              ByteString.copyFrom(Base64.getDecoder().decode(c.get("bundle").asText())));
      cases.add(new Case(c.get("name").asText(), list, c.get("expect").asText()));
    }
    assertEquals(71, cases.size());
  }

  private void assertResult(Case c, CompletableFuture<VerifiedBundle> future) {
    assertEquals(c.expected, reason(future), c.name);
    assertEquals(outcome(c.list.alone(trust)), outcome(future), c.name);
  }

  @ParameterizedTest
  @EnumSource
  void everyCaseHasItsResultInAFreshQueueAndByTheDefaultMethods(Policy policy) {
    for (Case c : cases) {
      for (boolean byDefaults : new boolean[] {false, true}) {
        VerifyQueue queue = stepped(trust).policy(policy).build();
        CompletableFuture<VerifiedBundle> future =
            c.list.verifyBy(byDefaults ? new SinglesOnly(queue) : queue);
        drain(queue);
        assertResult(c, future);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void everyCaseHasItsResultWhenAllWaitTogether(Policy policy) {
    Random random = new Random(1);
    for (int round = 0; round < 4; round++) {
      Collections.shuffle(cases, random);
      VerifyQueue queue =
          stepped(round % 2 == 0 ? trust : Verdicts.cached(trust)).policy(policy).build();
      List<CompletableFuture<VerifiedBundle>> futures =
          cases.stream().map(c -> c.list.submitTo(queue)).toList();
      for (int i = 0; i < cases.size(); i++) {
        queue.forceBundle(futures.get(i));
        drain(queue);
        assertResult(cases.get(i), futures.get(i));
      }
    }
  }
}
